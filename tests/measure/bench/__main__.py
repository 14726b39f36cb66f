"""PYTHONPATH=tests python -m measure.bench [PART...]"""

import argparse
import platform
from importlib.metadata import version

from measure.bench.measuring import Effort
from measure.bench.targets import counterexample, orders, rate, share, transports

PARTS = {
    "rate": rate,
    "orders": orders,
    "counterexample": counterexample,
    "share": share,
    "transports": transports,
}
PACKAGES = ("detangle", "simloom", "simloop", "hypothesis", "looptime")


def main():
    parser = argparse.ArgumentParser(prog="python -m measure.bench")
    parser.add_argument("parts", nargs="*", choices=list(PARTS), help="default: all")
    parser.add_argument("--quick", action="store_true", help="a smoke run, too short to quote")
    parser.add_argument(
        "--every-setup", action="store_true", help="also try the peers' set-ups that lost (slow)"
    )
    options = parser.parse_args()
    versions = (f"{name} {version(name)}" for name in PACKAGES)
    print(f"Python {platform.python_version()}", *versions, sep=", ")
    for name in options.parts or PARTS:
        print(f"\n{PARTS[name].__doc__.strip()}\n", flush=True)
        PARTS[name].report(Effort(options.quick, options.every_setup))


if __name__ == "__main__":
    main()
