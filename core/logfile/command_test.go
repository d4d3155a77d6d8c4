package logfile

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/logs/logstest"
)

// TestMain lets the test binary be the command of a source.
func TestMain(m *testing.M) {
	flag.Parse()
	switch args := flag.Args(); flag.Arg(0) {
	case "":
		os.Exit(m.Run())
	case "cat":
		must(io.Copy(os.Stdout, must(os.Open(args[1]))))
	case "echo": // an event at the start of the range, without a newline; and a note of the run
		fmt.Printf(`{"time":%q,"level":"info","msg":%q}`, args[2], strings.Join(args[2:], " "))
		must(must(os.OpenFile(args[1], os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)).WriteString("run\n"))
	case "fail":
		fmt.Print(info("some output"))
		fmt.Fprint(os.Stderr, strings.Repeat("noise", 1000)+"\nUnauthorized\n")
		os.Exit(3)
	case "spill":
		fmt.Fprint(os.Stderr, "bad key\n-----BEGIN PRIVATE KEY-----\n"+strings.Repeat("c2VjcmV0IGtleSBtYXRlcmlhbA\n", 100)+"-----END PRIVATE KEY-----\n")
		os.Exit(3)
	case "hang":
		time.Sleep(time.Minute)
	case "flood":
		for {
			fmt.Print(strings.Repeat(info("again"), 1000))
		}
	}
}

func command(t *testing.T, args ...string) *Command {
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	c := must(NewCommand(append([]string{must(os.Executable())}, args...), Options{StdinName: "events"}))
	c.pollEvery = time.Millisecond
	t.Cleanup(func() { c.Close() })
	return c
}

func TestACommandConforms(t *testing.T) {
	logstest.Run(t, func(t *testing.T, lines []byte) logstest.Source {
		name := filepath.Join(t.TempDir(), "events")
		add := func(lines []byte) { appendTo(t, name, string(lines)) }
		add(lines)
		return logstest.Source{Provider: command(t, "cat", name), Unnamed: "events", Append: add}
	})
}

func TestACommandGetsOnlyTheTimes(t *testing.T) {
	runs := filepath.Join(t.TempDir(), "runs")
	c := command(t, "echo", runs, "{from}", "--to={to}", "@{to_epoch}", "{from_epoch_ms}", `{app="a b"}`, "$HOME;")
	hour := logs.Range{From: epoch, To: epoch.Add(time.Hour - time.Millisecond)}
	query := logs.Query{Range: hour, Filter: logs.Not{Filter: logs.Text{Phrase: "{from} `id`"}}}
	page := must(c.Search(t.Context(), logs.Search{Query: query, Limit: 5}))
	equal(t, []string{`2026-03-10T10:00:00Z --to=2026-03-10T11:00:00Z @1773140400 1773136800000 {app="a b"} $HOME;`}, each(page.Events, message))

	must(c.Aggregate(t.Context(), logs.Aggregation{Query: query.During(logs.Range{From: epoch.Add(time.Minute), To: hour.To})}))
	equal(t, "run\n", string(must(os.ReadFile(runs))))

	yesterday := logs.Range{From: hour.From.AddDate(0, 0, -1), To: hour.To.AddDate(0, 0, -1)}
	traffic := must(c.Census(t.Context(), logs.CensusRequest{Query: query, Baseline: &yesterday})).Traffic[0]
	equal(t, []any{int64(1), int64(1), "run\nrun\nrun\n"}, []any{traffic.Window.Count, traffic.Baseline.Count, string(must(os.ReadFile(runs)))})

	equal(t, "902s", placeholders(hour, epoch.Add(15*time.Minute))["{since}"])
	for _, args := range [][]string{nil, {"{from}"}, {"logcli", "--from={from_iso}"}} {
		if err := CheckCommand(args); !fault.Is(err, fault.ConfigurationInvalid) {
			t.Errorf("%q: %v", args, err)
		}
	}
}

func TestACommandThatGoesWrongIsAnError(t *testing.T) {
	hang, flood := command(t, "hang"), command(t, "flood")
	hang.timeout, flood.maxBytes = 50*time.Millisecond, 1<<20
	for want, c := range map[string]*Command{
		"failed (exit status 3): Unauthorized": command(t, "fail"),
		"bad key\n[redacted]":                  command(t, "spill"),
		"did not end within 50ms":              hang,
		"printed more than 1 MiB":              flood,
		"not text":                             command(t, "cat", must(os.Executable())),
		"cannot run no-such-program":           must(NewCommand([]string{"no-such-program"}, Options{})),
	} {
		_, err := c.Search(t.Context(), logs.Search{Query: logs.Query{Range: lately()}})
		if err == nil || !strings.Contains(err.Error(), want) || fault.From(err).Hint == "" {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
