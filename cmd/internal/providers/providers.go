// Package providers builds the provider that a source asks for.
package providers

import (
	"os"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/logfile"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/opensearch"
)

// Connect is the session.Connect of the program.
func Connect(source *config.Source, stream session.Stream) (logs.Provider, error) {
	formats, err := formatsOf(source)
	if err != nil {
		return nil, err
	}
	if source.Provider == config.ProviderOpenSearch {
		client, err := source.Client()
		if err != nil {
			return nil, err
		}
		return opensearch.New(client, opensearch.Options{Profile: source.Fields, Zone: source.Location, Formats: formats, DefaultIndex: source.Index}), nil
	}
	options := logfile.Options{Profile: source.Fields, Zone: source.Location, DateOrder: source.DateOrder, Formats: formats}
	if source.Provider == config.ProviderCommand {
		options.StdinName = source.Name
		return logfile.NewCommand(source.Command, options)
	}
	options.Paths, options.Stdin, options.StdinName, options.Impatient = source.Paths, stream.Reader, stream.Name, stream.Impatient
	return logfile.New(options)
}

// formatsOf gives the built-in formats and the user's own, or the one that the source names.
func formatsOf(source *config.Source) (formats *parse.Formats, err error) {
	if source.FormatsDir != "" {
		if formats, err = parse.LoadFormats(os.DirFS(source.FormatsDir)); err != nil {
			return nil, err
		}
	}
	return formats.Only(source.InputFormat)
}
