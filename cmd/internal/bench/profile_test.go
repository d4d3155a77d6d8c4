package bench

import (
	"testing"

	"github.com/searchops-dev/searchops/cmd/internal/providers"
	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/config"
)

// BenchmarkProfile investigates files in this process, for a CPU profile. The
// compiler optimises the program by the one in cmd/searchops/default.pgo.
func BenchmarkProfile(b *testing.B) {
	l := lab{folder: b.TempDir()}
	structured, text := l.file(b, "events.log", largeEvents/4, writeJSON), l.file(b, "events.txt", textEvents/8, writeText)
	for b.Loop() {
		for _, call := range []struct{ path, level string }{{structured, "error"}, {structured, "error"}, {structured, "warn"}, {text, "warn"}} {
			session := core.NewSession(config.Empty(l.folder), providers.Connect)
			if err := session.UseFiles([]string{call.path}, ""); err != nil {
				b.Fatal(err)
			}
			scope := core.Scope{Level: call.level, From: windowFrom, To: windowTo}
			if _, err := core.Investigate.Run(b.Context(), session, core.InvestigateInput{Scope: scope}); err != nil {
				b.Fatal(err)
			}
			session.Close()
		}
	}
}
