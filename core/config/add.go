package config

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"

	"github.com/BurntSushi/toml"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/privatefile"
)

// AddSource appends a source, of which only the name and the keys of the file
// need be set, and returns the configuration as it then stands. The rest of
// the file keeps its bytes. Nothing is written unless the result loads.
func (c *Config) AddSource(ctx context.Context, source Source) (*Config, error) {
	table, err := toml.Marshal(source)
	if err != nil {
		return nil, err
	}
	table = fmt.Appendf(nil, "[%s]\n%s", toml.Key{"sources", source.Name}, table)
	// A file that is a link into a dotfiles repository stays one.
	target, err := filepath.EvalSymlinks(c.Path)
	if err != nil {
		target = c.Path
	}
	var updated *Config
	err = privatefile.Update(ctx, target, func(old []byte) ([]byte, error) {
		before, err := Parse(old, c.Path, c.DataDir)
		if err != nil {
			return nil, err
		}
		if before.Sources[source.Name] != nil {
			return nil, fault.New(fault.ConfigurationInvalid, "there is already a source %q", source.Name).WithHint("Choose another name.")
		}
		content := appendTable(old, table)
		if updated, err = Parse(content, c.Path, c.DataDir); err == nil && before.DefaultSource != "" && updated.DefaultSource == "" {
			// The only source was the default, and stays so.
			content = prependDefault(content, before.DefaultSource)
			updated, err = Parse(content, c.Path, c.DataDir)
		}
		return content, err
	})
	if fault.Is(err, fault.Internal) {
		return nil, fault.New(fault.StorageFailed, "cannot write the configuration: %v", err).WithHint("Check that %s is yours and writable.", c.Path)
	}
	return updated, err
}

func appendTable(old, table []byte) []byte {
	gap := "\n\n"
	if len(old) == 0 {
		gap = ""
	} else if bytes.HasSuffix(old, []byte("\n")) {
		gap = "\n"
	}
	return append(old, withLineEndsOf(old, append([]byte(gap), table...))...)
}

func prependDefault(content []byte, name string) []byte {
	line, _ := toml.Marshal(map[string]string{"default_source": name}) // strings always encode
	body := bytes.TrimPrefix(content, []byte("\uFEFF"))
	return bytes.Join([][]byte{content[:len(content)-len(body)], withLineEndsOf(content, append(line, '\n')), body}, nil)
}

func withLineEndsOf(model, text []byte) []byte {
	if bytes.Contains(model, []byte("\r\n")) {
		return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	return text
}
