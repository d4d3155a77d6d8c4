package bench

import (
	"errors"
	"flag"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

// The sizes of the inputs, in events. Large ones are about 500 MB as JSON and 200 MB as text.
const (
	smallEvents = 2_000
	textEvents  = 1_560_000
)

var (
	largeEvents = flag.Int("large", 2_000_000, "events in a large JSON input")
	tenfold     = flag.Bool("tenfold", false, "also time the commands on ten times the large input")
)

// lab is a built program and a folder for its inputs.
type lab struct{ binary, folder string }

func newLab(b *testing.B) lab {
	l := lab{folder: b.TempDir()}
	l.binary = filepath.Join(l.folder, "searchops.exe") // a name that runs on every system
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", l.binary, "../../searchops").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	return l
}

func (l lab) file(b *testing.B, name string, events int, write func(io.Writer, *event)) string {
	file, err := os.Create(filepath.Join(l.folder, name))
	if err == nil {
		err = errors.Join(writeIncident(file, events, write), file.Sync(), file.Close())
	}
	if err != nil {
		b.Fatal(err)
	}
	return file.Name()
}

// command runs without the user's settings, so that they cannot sway either side.
func (l lab) command(b *testing.B, name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(b.Context(), name, args...)
	command.Env = append(os.Environ(), "HOME="+l.folder, "XDG_CONFIG_HOME="+l.folder, "XDG_DATA_HOME="+l.folder, "SEARCHOPS_CONFIG=", "TZ=UTC")
	return command
}

// job gives a function that runs a program to its end.
func (l lab) job(b *testing.B, name string, args ...string) func() {
	if _, err := exec.LookPath(name); err != nil {
		b.Skipf("%s is not on PATH", name)
	}
	return func() { l.run(b, "", name, args...) }
}

// run runs a program to its end and gives what it printed.
func (l lab) run(b *testing.B, input, name string, args ...string) string {
	command := l.command(b, name, args...)
	if input != "" {
		command.Stdin = strings.NewReader(input)
	}
	output, err := command.CombinedOutput()
	if err != nil {
		b.Fatalf("%s %q: %v: %.300s", name, args, err, output)
	}
	return string(output)
}

// timeInTurns reports the median milliseconds of each job, after a round that
// warms the caches. A cluster is kept from answering about index from memory.
func timeInTurns(b *testing.B, index string, jobs map[string]func()) map[string]float64 {
	for _, job := range jobs {
		job()
	}
	times := map[string][]time.Duration{}
	for b.Loop() {
		for name, job := range jobs {
			clearCache(b, index)
			start := time.Now()
			job()
			times[name] = append(times[name], time.Since(start))
		}
	}
	return reportMedians(b, times, "")
}

func clearCache(b *testing.B, index string) {
	if index != "" {
		opensearchtest.Do(b, http.MethodPost, "/"+index+"/_cache/clear?request=true", "")
	}
}

func reportMedians(b *testing.B, times map[string][]time.Duration, suffix string) map[string]float64 {
	medians := map[string]float64{}
	for name, all := range times {
		slices.Sort(all)
		medians[name] = float64(all[len(all)/2]) / float64(time.Millisecond)
		b.ReportMetric(medians[name], name+suffix)
	}
	b.ReportMetric(0, "ns/op")
	return medians
}

func race(b *testing.B, index string, ours, peer func()) {
	medians := timeInTurns(b, index, map[string]func(){"our-ms": ours, "peer-ms": peer})
	b.ReportMetric(medians["peer-ms"]/medians["our-ms"], "x-faster")
}
