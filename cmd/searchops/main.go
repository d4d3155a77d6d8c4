// Command searchops is an incident console for OpenSearch and log files.
package main

import "github.com/searchops-dev/searchops/cmd/internal/process"

// version is set by the release build.
var version string

func main() { process.Main(version) }
