package bench

import (
	"testing"

	"github.com/searchops-dev/searchops/cmd/internal/providers"
	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
)

// BenchmarkProfile investigates files in this process, for a CPU profile. The
// compiler optimises the program by the one in cmd/searchops/default.pgo.
func BenchmarkProfile(b *testing.B) {
	l := lab{folder: b.TempDir()}
	structured, text := l.file(b, "events.log", *largeEvents/2, writeJSON), l.file(b, "events.txt", textEvents/8, writeText)
	tail, spans := l.file(b, "tail.json", *largeEvents/8, longTail()), l.file(b, "spans.json", *largeEvents/32, writeSpans)
	for b.Loop() {
		for _, call := range []struct{ path, level string }{{structured, "error"}, {structured, "error"}, {structured, "error"}, {structured, ""}, {text, ""}, {tail, ""}, {spans, ""}} {
			s := session.New(config.Empty(l.folder), providers.Connect)
			if err := s.UseFiles([]string{call.path}, ""); err != nil {
				b.Fatal(err)
			}
			scope := query.Scope{Level: call.level, From: windowFrom, To: windowTo}
			if _, err := core.Investigate.Run(b.Context(), s, core.InvestigateInput{Scope: scope}); err != nil {
				b.Fatal(err)
			}
			s.Close()
		}
	}
}
