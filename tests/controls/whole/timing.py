"""Alarms, exact or polled, and the hold that one of them ends."""

import asyncio


class Alarm:
    def __init__(self, ms, ring, poll=None):
        self.loop, self.ring, self.poll = asyncio.get_running_loop(), ring, poll
        self.at = self.loop.time() + ms / 1000
        self.timer = (
            self.loop.call_later(0, self._look) if poll else self.loop.call_at(self.at, ring)
        )

    def left(self):
        return self.at - self.loop.time()

    def _look(self):
        if self.left() > 0:
            self.timer = self.loop.call_later(self.poll, self._look)
        else:
            self.ring()

    def cancel(self):
        self.timer.cancel()


class Hold:
    def __init__(self, terms, world, poll):
        self.world, self.closed = world, asyncio.get_running_loop().create_future()
        self.expiry = Alarm(terms["expires_ms"], lambda: self.close("expired"), poll)
        world.on_resolution(self.close)
        world.open_hold(terms["owner"], terms["expires_ms"])

    def close(self, resolution):
        if not self.closed.done():
            self.closed.set_result(resolution)
            self.expiry.cancel()
            self.world.close_hold(resolution)
