// Package providers builds the provider that a source asks for.
package providers

import (
	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/logfile"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/opensearch"
)

// Connect is the session.Connect of the program.
func Connect(source *config.Source, stream session.Stream) (logs.Provider, error) {
	if source.Provider == config.ProviderFiles {
		return logfile.New(logfile.Options{
			Paths: source.Paths, Profile: source.Fields, Zone: source.Location, DateOrder: source.DateOrder,
			Stdin: stream.Reader, StdinName: stream.Name, Impatient: stream.Impatient,
		})
	}
	client, err := source.Client()
	if err != nil {
		return nil, err
	}
	return opensearch.New(client, opensearch.Options{Profile: source.Fields, Zone: source.Location, DefaultIndex: source.Index}), nil
}
