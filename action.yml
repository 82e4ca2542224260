name: loopcheck conform
description: Checks a runtime or library against a baseline, and annotates the run with what is new
inputs:
  baseline:
    description: An earlier `loopcheck conform --json` report
  preload:
    description: The script that sets up a library
  engine:
    description: A named engine, or a command with {} for the file
    default: node
  arguments:
    description: More arguments for `conform`, one on each line
  loopcheck:
    description: The command (default is that of the npm package in this project, or else from PATH)
runs:
  using: node24
  main: packaging/action.js
