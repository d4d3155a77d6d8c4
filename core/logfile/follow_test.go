package logfile

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/logs"
)

// following drives a follower poll by poll.
type following struct {
	*follower
	t    *testing.T
	seen []string
}

func follow(t *testing.T, backlog int, names ...string) *following {
	f := &following{t: t}
	f.follower = open(t, paths(names...)).newFollower(logs.Query{}, func(events []logs.Event) error {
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
		must(f.poll(f.t.Context()))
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
