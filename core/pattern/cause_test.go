package pattern

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestEachCauseHasItsPattern(t *testing.T) {
	const causes = "context canceled|pq: too many connections|EOF|ECONNRESET|ETIMEDOUT|ENOTFOUND|redis: nil|sql: nil|grpc: nil|etcdserver: nil|" +
		"deadlock|throttled|overloaded|backpressure|nxdomain|servfail|broken pipe|bad gateway|WRONGTYPE oops|OOM oops|\"no quorum\"|\"disk full\"|\"bad gzip\"|\"zstd underflow\""
	for _, format := range []string{"request failed: %s", "failed to load user: %s", "cannot connect to db: %s", "retrying call: %s", "sync failed: fetch page: %s"} {
		checkTemplates(t, each(format, causes), each(format, causes)...)
	}
	checkTemplates(t, each("cannot connect to db: %s", "EOF|ECONNRESET"), each("cannot connect to db: %s", "EOF|ECONNRESET")...)
	const bodies = "called unwrap on None|index is out of bounds|attempt to divide by zero"
	checkTemplates(t, each("worker thread panicked\n%s", bodies), each("worker thread panicked ⏎ %s", bodies)...)
}

func TestACrowdOfNamesDoesNotSwallowACause(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	messages := []string{"lookup failed: ETIMEDOUT"}
	for range 2 * crowd {
		messages = append(messages, "lookup failed: "+letters(rng, 8))
	}
	checkTemplates(t, messages[1:], "lookup failed: <name>")
	for _, g := range mine(messages).groups {
		if (*g.Value)[0] == 0 && g.Template.String() != messages[0] {
			t.Errorf("the timeout is counted under %q", g.Template)
		}
	}
}

func TestValuesInACauseBecomeSlots(t *testing.T) {
	for want, messages := range map[string][]string{
		"load cart failed: dial tcp <ip>:<port>: connect: connection refused": each("load cart failed: dial tcp %s:6379: connect: connection refused", "10.0.0.1|10.0.0.2"),
		`query failed: pq: relation "<name>" does not exist`:                  each(`query failed: pq: relation "%s" does not exist`, "carts|orders|lineItems"),
		"login failed: no password for user <name>":                           each("login failed: no password for user %s", "ann|bob"),
		"Cannot find user: <name>":                                            each("Cannot find user: %s", "ann|bob|carol|dmitri"),
		"Job failed ⏎ IOException: no session for user <name> ⏎ at a.B.c":     each("Job failed\nIOException: no session for user %s\n\tat a.B.c(B.java:1)", "ann|bob"),
	} {
		checkTemplates(t, messages, want)
	}
}

func TestTracesOpenWithWhatHappened(t *testing.T) {
	const python = "Traceback (most recent call last):\n  File \"/a.py\", line 1, in outer\n    go()\n  File \"/b.py\", line 2, in inner\n    x()\n"
	for message, want := range map[string]string{
		python + "KeyError: 'tax'":                                      "KeyError: 'tax' ⏎ in inner ⏎ in outer",
		"no quorum\n" + python + "RaftError: no quorum":                 "RaftError: no quorum ⏎ in inner ⏎ in outer",
		"job failed: " + python + "KeyError: 'tax'":                     "job failed: ⏎ KeyError: 'tax' ⏎ in inner ⏎ in outer",
		"Cannot attach: KeyError: 'tax'\n" + python + "KeyError: 'tax'": "Cannot attach: KeyError: 'tax' ⏎ in inner ⏎ in outer",
		strings.SplitN(python, "\n", 2)[1] + "db.Busy":                  "db.Busy ⏎ in inner ⏎ in outer",
		"Traceback (most recent call last):\n  File \"/s.py\", line 1, in connect\nOSError: no route\n\nDuring handling of the above exception, another exception occurred:\n\n" +
			python + "api.Down: pool is broken: no route": "api.Down: pool is broken ⏎ OSError: no route ⏎ in inner ⏎ in outer",
		"/app/cart.js:7\n  x.y\n    ^\n\nTypeError: x is null\n    at total (/app/cart.js:7:5)":                       "TypeError: x is null ⏎ at total",
		"Save failed\nSystem.Exception: outer\n ---> System.IO.IOException: disk full\n   at Shop.Disk.Write(Byte b)": "Save failed ⏎ System.Exception: outer ⏎ System.IO.IOException: disk full ⏎ at Shop.Disk.Write",
		"request failed: EOF\nmain.handle\n\tshop/main.go:9\nnet/http.serve\n\tnet/http/server.go:2":                  "request failed: EOF ⏎ main.handle ⏎ http.serve",
		"failed" + strings.Repeat(" again", 40) + ": disk full\n\tat a.B.c(B.java:1)":                                 "failed" + strings.Repeat(" again", maxTraceWords-1) + " ⏎ disk full ⏎ at a.B.c",
	} {
		checkTemplates(t, []string{message}, want)
	}
}

func TestHeadline(t *testing.T) {
	const pool = `Exception on /api/orders/<num> [GET] ⏎ psycopg2.OperationalError: connection to server at "<ip>", port <port> failed: FATAL: no slots are left ⏎ in connect ⏎ in q`
	for _, test := range []struct {
		template string
		width    int
		want     string
	}{
		{"Connection refused to <ip>:<port>", 80, "Connection refused to <ip>:<port>"},
		{"call failed: socket hang up ⏎ Error: socket hang up ⏎ at send", 80, "call failed: Error: socket hang up"},
		{"Connection refused to <ip>:<port>", 20, "Connection refused…"},
		{"request failed: EOF ⏎ main.(*T).handle ⏎ http.serve", 80, "request failed: EOF"},
		{"Refund failed ⏎ java.lang.IllegalStateException: no cart ⏎ Caused by: java.io.IOException: pipe ⏎ at a.B.c", 80, "Refund failed: IllegalStateException: no cart: IOException: pipe"},
		{"Refund failed ⏎ java.lang.IllegalStateException: no cart ⏎ Caused by: java.io.IOException: pipe ⏎ at a.B.c", 40, "Refund failed: …: IOException: pipe"},
		{pool, 80, "Exception on /api/orders/<num> [GET]: OperationalError: …: no slots are left"},
		{pool, 60, "Exception on /api/o…: OperationalError: …: no slots are left"},
		{"Task raised: Conflict ⏎ db.errors.Conflict: duplicate key ⏎ in save", 80, "Task raised: Conflict: duplicate key"},
		{"Task died ⏎ db.errors.Conflict ⏎ in save", 80, "Task died: db.errors.Conflict"},
		{"failed to load cart: dial tcp <ip>:<port>: connect: connection refused", 55, "failed to load cart: …: connect: connection refused"},
		{`connect() failed (<num>: Connection refused) to upstream, client: <ip>, request: "GET /a"`, 50, "connect() failed (<num>: Connection refused) to u…"},
	} {
		template := mustParse(t, test.template)
		if got := template.Headline(test.width); got != test.want {
			t.Errorf("%q in %d:\n got %q\nwant %q", test.template, test.width, got, test.want)
		}
		for width := 1; width < 100; width++ {
			if got := template.Headline(width); utf8.RuneCountInString(got) > width {
				t.Errorf("%q is wider than %d", got, width)
			}
		}
	}
}
