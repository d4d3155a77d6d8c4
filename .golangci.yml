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
          files: ["$all", "!$test", "!**/cmd/**", "!**/opensearch/**", "!**/core/logfile/**", "!**/core/logs/logstest/**"]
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
        below-operations:
          files: ["!$test", "**/core/*/**", "**/opensearch/**", "!**/core/op/**", "!**/core/world/**", "!**/core/websearch/**"]
          deny:
            - { pkg: github.com/searchops-dev/searchops/core/op$, desc: only packages that declare operations import op }
            - { pkg: github.com/searchops-dev/searchops/core/session, desc: only operations run on a session }
            - { pkg: github.com/searchops-dev/searchops/core/world, desc: the catalog imports the status APIs and never the reverse }
            - { pkg: github.com/searchops-dev/searchops/core/websearch, desc: the catalog imports the web search and never the reverse }
        pure:
          files: ["!$test", "**/core/parse/**", "**/core/pattern/**", "**/core/count/**", "**/core/detect/**", "**/core/trace/**", "**/core/query/**", "**/core/ascii/**", "**/core/stack/**"]
          deny:
            - { pkg: os$, desc: this package is pure; its caller does the I/O }
            - { pkg: os/exec, desc: this package is pure; its caller does the I/O }
            - { pkg: net$, desc: this package is pure; its caller does the I/O }
            - { pkg: net/http, desc: this package is pure; its caller does the I/O }
            - { pkg: database/sql, desc: this package is pure; its caller does the I/O }
            - { pkg: github.com/searchops-dev/searchops/core/config, desc: this package is pure and is given its settings }
            - { pkg: github.com/searchops-dev/searchops/core/credential, desc: this package is pure; its caller does the I/O }
            - { pkg: github.com/searchops-dev/searchops/core/privatefile, desc: this package is pure; its caller does the I/O }
            - { pkg: github.com/searchops-dev/searchops/core/safehttp, desc: this package is pure; its caller does the I/O }
            - { pkg: github.com/searchops-dev/searchops/core/investigate, desc: "an event flows one way: parse, pattern, count, detect, investigate" }
        before-detect:
          files: ["!$test", "**/core/parse/**", "**/core/pattern/**", "**/core/count/**"]
          deny:
            - { pkg: github.com/searchops-dev/searchops/core/detect, desc: "an event flows one way: parse, pattern, count, detect, investigate" }
        before-count:
          files: ["!$test", "**/core/parse/**", "**/core/pattern/**"]
          deny:
            - { pkg: github.com/searchops-dev/searchops/core/count, desc: "an event flows one way: parse, pattern, count, detect, investigate" }
        goroutines:
          files: ["$all", "!$test", "!**/core/tasks/**"]
          deny:
            - { pkg: golang.org/x/sync/errgroup, desc: core/tasks keeps a panic from ending the process }
        widgets:
          files: ["**/tui/widget/**"]
          list-mode: lax
          allow: [github.com/searchops-dev/searchops/core/doc/glyph]
          deny:
            - { pkg: github.com/searchops-dev/searchops/core, desc: widgets know nothing of core }
formatters:
  enable:
    - gofmt
