package tui

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/events"
)

// BenchmarkFirstFrame runs from a session to the first frame, which shows that it is loading.
func BenchmarkFirstFrame(b *testing.B) {
	s := newStory(b, "").withLog(shopLog())
	for b.Loop() {
		a, err := newApp(b.Context(), s.session, Options{}, screen.Host{Timer: func(time.Duration, tea.Msg) tea.Cmd { return nil }})
		s.must(err)
		a.Init()
		a.Update(tea.WindowSizeMsg{Width: 200, Height: 60})
		a.View()
	}
}

// keyToFrame times keys at 200×60, and reports the slowest hundredth beside the mean.
func keyToFrame(b *testing.B, s *story, keys ...string) {
	s.resize(200, 60)
	var took []time.Duration
	for b.Loop() {
		started := time.Now()
		// What is already in the queue stands between a key and its frame.
		for len(s.messages) > 0 {
			s.send(<-s.messages).app.View()
		}
		s.send(keyMsg(keys[len(took)%len(keys)])).app.View()
		took = append(took, time.Since(started))
	}
	slices.Sort(took)
	b.ReportMetric(float64(took[len(took)*99/100].Microseconds())/1000, "p99-ms")
}

func BenchmarkKeyToFrameOnTheOverview(b *testing.B) {
	keyToFrame(b, onDemo(b, "outage"), "j", "j", "k", "k")
}

func refusal(i int) string {
	return logLine(time.Duration(i)*time.Millisecond, "error", "pay", fmt.Sprintf("Connection refused to 10.0.%d.%d:6379 after %dms", i%200, i%251, i%997),
		"trace_id", fmt.Sprintf("%032x", i), "pod", "pay-a", "version", "2.0")
}

func BenchmarkKeyToFrameWith100000Lines(b *testing.B) {
	const count = 100_000
	var log strings.Builder
	for i := range count {
		log.WriteString(refusal(i))
	}
	s := newStory(b, "").withLog(log.String()).open(Options{}).press("enter")
	for s.app.Page().Focused().Count < count {
		s.press("G")
	}
	keyToFrame(b, s, "pgup", "k", "g", "pgdown", "G")
}

func BenchmarkKeyToFrameWith10000LinesASecond(b *testing.B) {
	const batch, every = 100, 10 * time.Millisecond
	s := newStory(b, "")
	reader, writer := io.Pipe()
	defer writer.Close()
	s.session.Stdin = session.Stream{Name: "stdin", Reader: reader, Impatient: true}
	s.must(s.session.UseFiles([]string{session.StreamPath}, ""))
	go func() {
		// Going by the clock makes up for a late turn.
		for sent, started := 0, time.Now(); ; time.Sleep(every) {
			var lines strings.Builder
			for ; sent < batch*int(time.Since(started)/every); sent++ {
				lines.WriteString(refusal(sent))
			}
			if _, err := io.WriteString(writer, lines.String()); err != nil {
				return
			}
		}
	}()
	l := s.open(Options{}).press("enter f").app.Top().(*events.Lines)
	s.until("the first lines", func() bool { return len(l.Rows) > 0 })
	before := s.followed()
	keyToFrame(b, s, "k", "G")
	b.ReportMetric(float64(s.followed()-before)/b.Elapsed().Seconds(), "lines/s")
}

// BenchmarkFirstPatterns opens the console on a large index, which
// SEARCHOPS_BENCH_SCOPE gives as "INDEX FROM TO", and times the first frame with
// patterns and the first with their counts.
func BenchmarkFirstPatterns(b *testing.B) {
	words := strings.Fields(os.Getenv("SEARCHOPS_BENCH_SCOPE"))
	if len(words) != 3 {
		b.Skip("SEARCHOPS_BENCH_SCOPE is not set")
	}
	var first, counted time.Duration
	for b.Loop() {
		s := newStory(b, fmt.Sprintf("[sources.bench]\nurl = %q", opensearchtest.URL(b)))
		// A window of its own for each round keeps the server's request cache out of it.
		from, err := time.Parse(time.RFC3339, words[1])
		s.must(err)
		in := query.Scope{Index: words[0], From: query.FormatTime(from.Add(time.Duration(time.Now().UnixMilli()%1000) * time.Millisecond)), To: words[2]}
		started := time.Now()
		s.launch(Options{Input: core.InvestigateInput{Scope: in}}).until("patterns", func() bool { return s.app.Page().Focused().Count > 0 }).app.View()
		first += time.Since(started)
		s.until("counts", func() bool { return s.app.Page().Shown != 0 }).app.View()
		counted += time.Since(started)
		s.idle()
	}
	b.ReportMetric(float64(counted.Milliseconds())/float64(b.N), "counted-ms")
	b.ReportMetric(float64(first.Milliseconds())/float64(b.N), "first-patterns-ms")
}

// followed is the number of lines that the header says have arrived.
func (s *story) followed() int {
	total, err := strconv.Atoi(strings.ReplaceAll(strings.Fields(s.app.Page().Answer.Totals[0])[0], ",", ""))
	s.must(err)
	return total
}

func BenchmarkKeyToFrameOnTheLeads(b *testing.B) {
	saved := slowPackage()
	saved.Leads = slices.Repeat(saved.Leads, 4)
	keyToFrame(b, onPackage(b, saved), "j", "j", "k", "k")
}

func BenchmarkKeyToFrameOnWrappedLines(b *testing.B) {
	keyToFrame(b, onShop(b).press(`enter \`), "j", "pgdown", "k", "pgup")
}

func BenchmarkKeyToFrameOnAComparison(b *testing.B) { keyToFrame(b, onShop(b).press("v d"), "j", "k") }

// manySpans is one request that calls 300 services, each in ten different ways.
func manySpans() string {
	spans := []string{fmt.Sprintf(`{"traceId":"%032x","id":"%016x","name":"fan out","timestamp":%d,"duration":4000000,"localEndpoint":{"serviceName":"root"}}`, 1, 1, shopOpens.UnixMicro())}
	for i := range 3000 {
		spans = append(spans, fmt.Sprintf(`{"traceId":"%032x","id":"%016x","parentId":"%016x","name":"call %c","timestamp":%d,"duration":900,"localEndpoint":{"serviceName":"s%d"}}`,
			1, i+2, 1, 'a'+i%10, shopOpens.UnixMicro()+int64(i)*1000, i/10))
	}
	return "[" + strings.Join(spans, ",") + "]"
}

func BenchmarkKeyToFrameOnAWaterfallOf2000Rows(b *testing.B) {
	s := newStory(b, "").withLog(manySpans()).open(Options{}).press("i").types(fmt.Sprintf("%032x", 1)).press("enter").sees("3,001 spans")
	keyToFrame(b, s, "j", "pgdown", "G", "g")
}

func BenchmarkKeyToFrameOn300Services(b *testing.B) {
	keyToFrame(b, newStory(b, "").withLog(manySpans()).open(Options{}).press("R").sees("root → s"), "j", "pgdown", "G", "g")
}
