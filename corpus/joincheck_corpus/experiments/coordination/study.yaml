# The design of the study. The other files of this folder hold its workflows.
#
# Each condition follows one rule in every workflow, whether or not that repairs it:
#   dependency  Chains the steps as they are listed. No step is rewritten.
#   join        Adds one step, which merges the others' unchanged outputs. It repairs or refuses a
#               clash that it can see in the state, and does not redo another step's work.
#   reducer     Declares the closest built-in reducer on each shared path, and has the steps write
#               only their own part. Where no path is shared or none fits, nothing changes.
version: 1
corpus: coordination
kind: constructed
about: >-
  Model-written workflows whose steps pass alone but interfere when they run side by side, and
  controls whose steps do not.
executors: [reference, gather, langgraph]
trials: 12
fault_trials: 3
conditions:
  none: No coordination. The steps run side by side.
  dependency: An explicit dependency makes each step wait for the one before it.
  join: An explicit join merges the steps' outputs.
  reducer: A declared reducer folds the writes to a shared path.
