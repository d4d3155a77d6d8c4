package mcpserver_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/cmd/internal/mcpserver"
	"github.com/searchops-dev/searchops/cmd/internal/providers"
	"github.com/searchops-dev/searchops/core/session"
)

const handshake = `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

// pipe sends lines between the handshake and a last ping, closes the input, and
// sums up each other answer as its id and its error code.
func pipe(t *testing.T, s *session.Session, lines string) string {
	t.Helper()
	var out bytes.Buffer
	if err := mcpserver.Serve(t.Context(), s, "test", strings.NewReader(handshake+lines+"\n"+`{"jsonrpc":"2.0","id":"last","method":"ping"}`), &out); err != nil {
		t.Fatalf("%.80s ended the server: %v", lines, err)
	}
	type answer struct {
		ID    json.RawMessage
		Error struct{ Code int }
	}
	var answers []string
	for line := range strings.Lines(out.String()) {
		if line[0] == '[' {
			answers = append(answers, fmt.Sprint("batch of ", len(decode[[]answer](t, line))))
		} else {
			a := decode[answer](t, line)
			answers = append(answers, fmt.Sprintf("%s %d", a.ID, a.Error.Code))
		}
	}
	if !slices.Contains(answers, `"last" 0`) {
		t.Errorf("after %.80s the server gave only %q", lines, answers)
	}
	return strings.Join(slices.DeleteFunc(answers, func(a string) bool { return a == `"last" 0` || a == `"hello" 0` }), ", ")
}

func TestABadLineGetsAnErrorAndTheServerGoesOn(t *testing.T) {
	const ping = `{"jsonrpc":"2.0","id":7,"method":"ping"}`
	for line, want := range map[string]string{
		"hello":                               "null -32700",
		`{"jsonrpc":"2.0","id":7,`:            "null -32700",
		ping + ping:                           "null -32700",
		"\xff\x00":                            "null -32700",
		strings.Repeat(" 1", 5<<20):           "null -32700",
		"42":                                  "null -32600",
		"null":                                "null -32600",
		"[]":                                  "null -32600",
		"{}":                                  "null -32600",
		`{"id":7,"method":"ping"}`:            "7 -32600",
		`{"jsonrpc":"2.0","id":"a"}`:          `"a" -32600`,
		`{"jsonrpc":"2.0","id":7,"method":1}`: "7 -32600",
		`{"jsonrpc":"2.0","id":{},"method":"ping"}`:                 "null -32600",
		`{"jsonrpc":"2.0","id":7,"method":"nothing"}`:               "7 -32601",
		`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":1}`: "7 -32602",
		`{"jsonrpc":"2.0","id":7,"result":{}}`:                      "",
		"\r\n":                                                      "",
		"\uFEFF" + ping + "\r":                                      "7 0",
		"[" + ping + ",1," + ping + "]":                             "batch of 3",
	} {
		if got := pipe(t, newSession(t, providers.Connect), line); got != want {
			t.Errorf("%.80q is answered with %q, not %q", line, got, want)
		}
	}
}

func TestACancelledCallDoesNotHoldUpTheEnd(t *testing.T) {
	s := scriptedSession(t, func(ctx context.Context) error {
		<-ctx.Done()
		return ctx.Err()
	})
	got := pipe(t, s, `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"searchops_logs"}}
{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`)
	if !strings.HasPrefix(got, "7 ") {
		t.Errorf("got %q", got)
	}
}
