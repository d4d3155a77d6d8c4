// Package logfile is the provider for files and standard input. A call makes one
// parallel pass over chunks of the inputs. It keeps no events, only a summary of
// each chunk, by which later calls skip those that cannot matter.
package logfile

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logfile/input"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/parse/spans"
)

// Options says what to read.
type Options struct {
	// Paths holds files, folders and globs, and "-" for Stdin.
	Paths []string
	// Stdin is read once, from the first call on; nil means the process's.
	Stdin io.Reader
	// StdinName is its name in ids and warnings; empty means "stdin".
	StdinName string
	Profile   logs.Profile
	// Zone is for times that state none; nil means the local one.
	Zone *time.Location
	// DateOrder is for dates such as 03/04/2026; if it is empty, each file must show its own.
	DateOrder parse.DateOrder
	// Formats is the layouts of lines that are known; nil means the built-in ones.
	Formats *parse.Formats
	// Impatient makes a call answer from what a pipe has given so far, with a
	// warning, after a second at most, and keeps only the pipe's last 256 MiB.
	// Otherwise a call waits for its end.
	Impatient bool
}

// Provider reads log files. It implements logs.Provider and logs.Streamer.
type Provider struct {
	options Options
	inputs  *input.Set
	// workers and chunkBytes never change an answer; tests vary them to show it.
	workers    int
	chunkBytes int64
	budget     count.Budget

	mu sync.Mutex
	// memories is by the index that selected the files.
	memories map[string]*memory
}

var _ interface {
	logs.Provider
	logs.Streamer
	logs.SpanReader
} = (*Provider)(nil)

// New checks that every path names a file, and reads nothing yet.
func New(options Options) (*Provider, error) {
	if len(options.Paths) == 0 {
		return nil, fault.New(fault.InvalidParameter, "no file was named").WithHint("Name a file, a folder or a glob, or - for standard input.")
	}
	options.Zone = cmp.Or(options.Zone, time.Local)
	if options.Stdin == nil {
		options.Stdin = os.Stdin
	}
	p := &Provider{
		options: options, inputs: input.NewSet(options.Paths, options.Stdin, cmp.Or(options.StdinName, "stdin")),
		memories: map[string]*memory{},
		workers:  min(runtime.GOMAXPROCS(0), runtime.NumCPU(), maxWorkers), chunkBytes: chunkBytes, budget: count.DefaultBudget,
	}
	if options.Impatient {
		p.inputs.KeepBytes = keptOfPipe
	}
	if err := p.inputs.Check(); err != nil {
		p.inputs.Close()
		return nil, err
	}
	return p, nil
}

// Traits implements logs.Provider. Files need neither a range nor an index.
func (p *Provider) Traits() logs.Traits { return logs.Traits{} }

// Close releases the files and removes the temporary ones.
func (p *Provider) Close() error {
	p.inputs.Close()
	return nil
}

func (p *Provider) newParser() *parse.Parser {
	parser := parse.NewParser(p.options.Profile)
	parser.SetAside(spans.Sort)
	return parser
}

// list gives the files that an index selects, and fails if there is none. The caller must release them.
func (p *Provider) list(index string) (input.Listing, error) {
	listing := p.inputs.List()
	err := unreadable(listing)
	selected := selectViews(listing.Views, index)
	for name := range strings.SplitSeq(index, ",") {
		if err == nil && (len(selected) == 0 || !strings.ContainsAny(name, "*?") && len(selectViews(selected, name)) == 0) {
			err = noSuchFile(name, listing.Views)
		}
	}
	if err != nil {
		listing.Release()
		return input.Listing{}, err
	}
	listing.Views = selected
	listing.Skipped = slices.DeleteFunc(listing.Skipped, func(skip input.Skip) bool { return !selects(index, skip.Name) })
	return listing, nil
}

func noSuchFile(name string, views []input.View) error {
	names := make([]string, len(views))
	for i, view := range views {
		names[i] = view.Name
	}
	return fault.New(fault.IndexNotFound, "no file matches the index %s", fault.Echo(name)).
		WithHint("Among files an index is a file's name, or a pattern with * and ?. The files are %s. Leave the index out to read them all.", named(names))
}

// selects reports whether one of the wildcard patterns in an index matches a file's path or base name.
func selects(index, name string) bool {
	return index == "" || slices.ContainsFunc(strings.Split(index, ","), func(pattern string) bool {
		whole, _ := filepath.Match(pattern, name)
		base, _ := filepath.Match(pattern, filepath.Base(name))
		return whole || base || pattern == name
	})
}

func selectViews(views []input.View, index string) []input.View {
	return slices.DeleteFunc(slices.Clone(views), func(view input.View) bool { return !selects(index, view.Name) })
}

// Indices lists the files that a pattern selects.
func (p *Provider) Indices(ctx context.Context, pattern string) ([]logs.Index, error) {
	listing := p.inputs.List()
	defer listing.Release()
	indices := []logs.Index{}
	for _, view := range selectViews(listing.Views, pattern) {
		size, _ := view.Stamp()
		indices = append(indices, logs.Index{Name: view.Name, Kind: "file", Spans: spanLayout(ctx, view), Bytes: &size})
	}
	slices.SortFunc(indices, func(a, b logs.Index) int { return strings.Compare(a.Name, b.Name) })
	return indices, cmp.Or(ctx.Err(), unreadable(listing))
}

// Status counts the files and their bytes on disk.
func (p *Provider) Status(ctx context.Context) (*logs.Status, error) {
	listing := p.inputs.List()
	defer listing.Release()
	status := &logs.Status{Files: len(listing.Views), Warnings: listingWarnings(listing)}
	for _, view := range listing.Views {
		size, _ := view.Stamp()
		status.Bytes += size
	}
	return status, cmp.Or(ctx.Err(), unreadable(listing))
}

// unreadable is the error for a listing that leaves nothing to read.
func unreadable(listing input.Listing) error {
	switch {
	case len(listing.Views) > 0:
		return nil
	case len(listing.Skipped) > 0:
		return cannotRead(listing.Skipped[0].Name, listing.Skipped[0].Reason)
	default:
		return listing.Missing
	}
}

func cannotRead(name, reason string) error {
	return fault.New(fault.FileUnreadable, "cannot read %s: %s", name, reason).
		WithHint("Name a text log that you may read: plain, or packed with gzip, zstd or bzip2. Unpack other archives first.")
}
