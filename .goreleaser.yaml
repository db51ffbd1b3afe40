version: 2
project_name: dspgen
builds:
  - main: ./cmd/dspgen
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    goos: [windows, darwin, linux]
    goarch: [amd64, arm64]
archives:
  - files: [LICENSE, README.md, CHANGELOG.md, docs/*, examples/**/*]
    format_overrides:
      - {goos: windows, formats: [zip]}
checksum:
  name_template: checksums.txt
changelog:
  disable: true
