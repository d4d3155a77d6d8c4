package logfile

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// following drives a follower poll by poll.
type following struct {
	*follower
	t        *testing.T
	ctx      context.Context
	seen     []string
	warnings []fault.Warning
}

func follow(t *testing.T, backlog int, names ...string) *following {
	return followWith(t, open(t, paths(names...)), backlog)
}

func followWith(t *testing.T, p *Provider, backlog int) *following {
	f := &following{t: t}
	f.ctx = logs.WithWarnings(t.Context(), func(w fault.Warning) { f.warnings = append(f.warnings, w) })
	f.follower = p.newFollower(logs.Query{}, func(events []logs.Event) error {
		f.seen = append(f.seen, each(events, func(e logs.Event) string { return e.ID + " " + e.Message })...)
		return nil
	})
	check(t, f.begin(t.Context(), backlog))
	return f
}

// expect polls until the files are at rest, and checks what was emitted since the last time.
func (f *following) expect(want ...string) {
	f.t.Helper()
	for range 3 {
		must(f.poll(f.ctx))
	}
	equal(f.t, want, f.seen)
	f.seen = nil
}

func info(message string) string { return line(1, "info", message) }

func TestFollowAppendsRotationAndTruncation(t *testing.T) {
	inFolder(t, "app.log", info("a")+info("b")+info("c")+info("d")[:20])
	f := follow(t, 2, "app.log")
	f.expect("app.log:2 b", "app.log:3 c")

	appendTo(t, "app.log", info("d")[20:])
	f.expect("app.log:4 d")

	check(t, os.Rename("app.log", "app.log.1"))
	f.expect()
	appendTo(t, "app.log.1", info("late for the old file"))
	appendTo(t, "app.log", info("e")+info("f"))
	f.expect("app.log:5 late for the old file", "app.log:1 e", "app.log:2 f")

	check(t, os.Truncate("app.log", 0))
	appendTo(t, "app.log", info("g"))
	f.expect("app.log:1 g")

	check(t, os.WriteFile("app.log", []byte(info("longer than before")+info("h")), 0o600))
	f.expect("app.log:1 longer than before", "app.log:2 h")

	check(t, os.Chtimes("app.log", epoch, epoch))
	f.expect()
}

func TestFollowAFolderThroughEveryKindOfRotation(t *testing.T) {
	inFolder(t, "app.log", info("a"))
	f := follow(t, 0, ".")

	appendTo(t, "db.log", info("a"))
	f.expect("db.log:1 a")

	check(t, os.Rename("app.log", "app.log.1"))
	appendTo(t, "app.log.1", info("b"))
	appendTo(t, "app.log", info("c"))
	f.expect("app.log.1:2 b", "app.log:1 c")

	packed := gzipped(info("a") + info("b"))
	appendTo(t, "app.log.2.gz", packed[:len(packed)-12])
	f.expect()
	appendTo(t, "app.log.2.gz", packed[len(packed)-12:])
	check(t, os.Remove("app.log.1"))
	f.expect()

	appendTo(t, "app.log", info("just before the copy"))
	appendTo(t, "app.log.1", string(must(os.ReadFile("app.log"))))
	check(t, os.Truncate("app.log", 0))
	appendTo(t, "app.log", info("d"))
	f.expect("app.log.1:2 just before the copy", "app.log:1 d")
}

func TestFollowWaitsForTheRestOfAnEvent(t *testing.T) {
	inFolder(t, "app.log", "")
	f := follow(t, 0, "app.log")
	appendTo(t, "app.log", "2026-03-10 10:00:00 INFO first\n2026-03-10 10:00:01 ERROR failed\n")
	must(f.poll(t.Context()))
	appendTo(t, "app.log", "\tat a.B.c(B.java:1)\n")
	f.expect("app.log:1 first", "app.log:2 failed\n\tat a.B.c(B.java:1)")

	appendTo(t, "app.log", "2026-03-10 10:00:02 INFO held back\n")
	must(f.poll(t.Context()))
	check(t, os.Truncate("app.log", 0))
	f.expect("app.log:4 held back")
}

func TestFollowAPipeUntilItEnds(t *testing.T) {
	t.Parallel()
	r, w := io.Pipe()
	go func() { _, _ = io.WriteString(w, info("skipped")+line(2, "error", "a")) }()
	var seen []string
	query := logs.Query{Filter: logs.MinLevel{Level: logs.Error}}
	check(t, open(t, Options{Paths: []string{"-"}, Stdin: r}).Follow(t.Context(), query, 0, func(events []logs.Event) error {
		if seen = append(seen, each(events, message)...); len(seen) == 1 {
			must(io.WriteString(w, strings.TrimSpace(line(3, "error", "b"))))
			return w.Close()
		}
		return nil
	}))
	equal(t, []string{"a", "b"}, seen)
}

// copyTruncate rotates app.log as logrotate does with that option.
func copyTruncate(t *testing.T) {
	const name = "app.log"
	for n := 3; n > 0; n-- {
		_ = os.Rename(fmt.Sprintf("%s.%d", name, n), fmt.Sprintf("%s.%d", name, n+1)) // the first times there is none
	}
	appendTo(t, name+".1", string(must(os.ReadFile(name))))
	check(t, os.Truncate(name, 0))
}

// later lets the clock of the file system tick.
func later() { time.Sleep(15 * time.Millisecond) }

func TestFollowOneFileReadsItsRotatedCopy(t *testing.T) {
	inFolder(t, "app.log.1", info("old"), "app.log", info("a"), "other.log.1", info("a")+info("other"))
	f := follow(t, 0, "app.log")

	appendTo(t, "app.log", info("b"))
	copyTruncate(t)
	appendTo(t, "app.log", info("c"))
	f.expect("app.log.1:2 b", "app.log:1 c")

	later()
	appendTo(t, "app.log", info("d"))
	copyTruncate(t)
	appendTo(t, "app.log", info("e, between two looks"))
	copyTruncate(t)
	f.expect("app.log.2:2 d", "app.log.1:1 e, between two looks")

	later()
	appendTo(t, "app.log", info("f, while it seemed empty"))
	copyTruncate(t)
	f.expect("app.log.1:1 f, while it seemed empty")

	later()
	appendTo(t, "app.log", info("g"))
	f.expect("app.log:1 g")
	appendTo(t, "app.log-20260310.gz", gzipped(info("g")+info("h")))
	check(t, os.Truncate("app.log", 0))
	f.expect("app.log-20260310.gz:2 h")
	equal(t, 0, len(f.warnings))

	appendTo(t, "app.log", info("i"))
	f.expect("app.log:1 i")
	check(t, os.Truncate("app.log", 0))
	f.expect()
	warned(t, logs.Coverage{Warnings: f.warnings}, "follow_gap", "app.log was truncated after line 1")
}

func TestFollowLosesNothingToATruncationWhileItReads(t *testing.T) {
	inFolder(t, "app.log", info("first"))
	f := follow(t, 0, "app.log")
	f.expect()
	const lines = 20 * maxBatch
	for i := range lines / 100 {
		appendTo(t, "app.log", strings.Repeat(info(fmt.Sprint(i)), 100))
	}
	emit, rotate := f.emit, sync.OnceFunc(func() { copyTruncate(t) })
	f.emit = func(events []logs.Event) error {
		rotate()
		return emit(events)
	}
	for range 3 {
		must(f.poll(f.ctx))
	}
	equal(t, []any{lines, "app.log.1:20001 199"}, []any{len(f.seen), f.seen[len(f.seen)-1]})
}

// openDeleted adds up the sizes of the deleted files below a folder that the process still has open.
func openDeleted(t *testing.T, folder string) (bytes int64) {
	entries, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		t.Skip("open files cannot be listed here")
	}
	for _, entry := range entries {
		link := "/proc/self/fd/" + entry.Name()
		target, _ := os.Readlink(link)
		if info, err := os.Stat(link); err == nil && strings.HasPrefix(target, folder) && strings.HasSuffix(target, "(deleted)") {
			bytes += info.Size()
		}
	}
	return bytes
}

func TestFollowClosesADeletedFile(t *testing.T) {
	inFolder(t, "app.log", info("a"))
	f := follow(t, 0, "app.log")
	check(t, os.Remove("app.log"))
	appendTo(t, "app.log", info("b"))
	f.expect("app.log:1 b")
	equal(t, int64(len(info("a"))), openDeleted(t, must(os.Getwd())))
	for range drainPolls {
		must(f.poll(f.ctx))
	}
	equal(t, int64(0), openDeleted(t, must(os.Getwd())))
}

func TestAnEndlessPipeKeepsItsNewestLines(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	const keep, lines = 64 << 10, 20_000
	r, w := io.Pipe()
	p := open(t, Options{Paths: []string{"-"}, Stdin: r, Impatient: true})
	p.inputs.KeepBytes = keep
	f := followWith(t, p, 0)
	for i := 1; i <= lines; i++ {
		must(io.WriteString(w, line(i, "info", fmt.Sprint(i))))
	}
	w.Close()
	page := everything(t, p)
	warned(t, page.Coverage, "input_dropped", fmt.Sprintf("first %d lines were dropped", lines-page.Total))
	if held := openDeleted(t, temp); held > keep || held < keep*3/4 || !page.Partial {
		t.Errorf("%d bytes are kept", held)
	}
	want := each(page.Events, func(e logs.Event) string { return "stdin:" + e.Message + " " + e.Message })
	equal(t, want, each(page.Events, func(e logs.Event) string { return e.ID + " " + e.Message }))
	f.expect(want...)
	warned(t, logs.Coverage{Warnings: f.warnings}, "follow_gap", fmt.Sprintf("lines 1 to %d were dropped", lines-page.Total))
}

func TestFollowKeepsNothingOfAPipeOnceItIsEmitted(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	const lines = 200
	p := open(t, Options{Paths: []string{"-"}, Stdin: strings.NewReader(strings.Repeat(info(strings.Repeat("x", 100_000)), lines))})
	emitted := 0
	check(t, p.Follow(t.Context(), logs.Query{}, 0, func(events []logs.Event) error {
		emitted += len(events)
		return nil
	}))
	if held := openDeleted(t, temp); emitted != lines || held > 9<<20 {
		t.Errorf("%d bytes are kept after %d lines", held, emitted)
	}
}

func TestFollowPassesOverSpans(t *testing.T) {
	documents, _, _ := traced(3)
	inFolder(t, "all.json", documents)
	f := follow(t, 2, "all.json")
	appendTo(t, "all.json", documents)
	f.expect()
	appendTo(t, "all.json", documents+info("a")+documents+info("b"))
	f.expect("all.json:10 a", "all.json:14 b")
}
