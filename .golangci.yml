version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - noctx
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    presets:
      - std-error-handling
  settings:
    depguard:
      rules:
        terminal-libraries:
          files: ["$all", "!**/tui/**"]
          deny:
            - { pkg: github.com/charmbracelet/bubbletea, desc: only tui/ imports Bubble Tea }
            - { pkg: github.com/charmbracelet/bubbles, desc: only tui/ imports Bubbles }
            - { pkg: github.com/charmbracelet/lipgloss, desc: only tui/ imports Lip Gloss }
        providers:
          files: ["$all", "!$test", "!**/cmd/**", "!**/opensearch/**", "!**/core/logfile/**"]
          deny:
            - { pkg: github.com/searchops-dev/searchops/opensearch, desc: only cmd/ constructs providers }
            - { pkg: github.com/searchops-dev/searchops/core/logfile, desc: only cmd/ constructs providers }
        front-ends:
          files: ["!$test", "**/core/**", "**/opensearch/**", "**/themes/**"]
          deny:
            - { pkg: github.com/searchops-dev/searchops/tui, desc: imports run from the front ends inwards }
            - { pkg: github.com/searchops-dev/searchops/cmd, desc: imports run from the front ends inwards }
        below-core:
          files: ["!$test", "**/core/*/**", "**/opensearch/**"]
          deny:
            - { pkg: github.com/searchops-dev/searchops/core$, desc: core imports its subpackages and never the reverse }
        goroutines:
          files: ["$all", "!$test", "!**/core/tasks/**"]
          deny:
            - { pkg: golang.org/x/sync/errgroup, desc: core/tasks keeps a panic from ending the process }
        widgets:
          files: ["**/tui/widget/**"]
          deny:
            - { pkg: github.com/searchops-dev/searchops/core, desc: widgets know nothing of core }
formatters:
  enable:
    - gofmt
