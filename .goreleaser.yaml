version: 2
project_name: mcptend

before:
  hooks:
    - scripts/completions

builds:
  - main: ./cmd/mcptend
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/mcptend/mcptend/internal/version.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, docs/*, completions/*]

nfpms:
  - formats: [deb, rpm]
    description: Looks after MCP servers' processes
    maintainer: The mcptend authors
    license: MIT
    section: utils
    contents:
      - { src: completions/mcptend.bash, dst: /usr/share/bash-completion/completions/mcptend }
      - { src: completions/mcptend.fish, dst: /usr/share/fish/vendor_completions.d/mcptend.fish }
      - { src: completions/mcptend.zsh, dst: /usr/share/zsh/vendor-completions/_mcptend, packager: deb }
      - { src: completions/mcptend.zsh, dst: /usr/share/zsh/site-functions/_mcptend, packager: rpm }
      - { src: LICENSE, dst: /usr/share/doc/mcptend/copyright }
      - { src: README.md, dst: /usr/share/doc/mcptend/README.md }
      - { src: docs/*, dst: /usr/share/doc/mcptend/docs }

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
