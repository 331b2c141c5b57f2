version: "2"
run:
  timeout: 60m
  build-tags: [conformance, dist]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, lll, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      # Only for closing what was read, and for messages on a stream that has no one else to tell.
      exclude-functions: [fmt.Fprintf, fmt.Fprintln, (io.ReadCloser).Close]
    lll:
      line-length: 130
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/cozystack/crdgate]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
