package parse

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/stack"
)

// checkShortcuts holds skeletons, remembered headers and chunks of every given size against one plain scan.
func checkShortcuts(t fataler, input []byte, chunkSizes ...int64) {
	plain, fast := NewParser(nil), NewParser(nil)
	plain.plain = true
	span := spanOf(t, plain, input)
	want, wantNotes := scanAll(t, plain, span)
	for _, size := range chunkSizes {
		var got []string
		lines, start := 0, int64(0)
		for from := size; start < span.End; from += size {
			end, err := fast.Boundary(span.Source, span.Format, from, from+size)
			if err != nil {
				t.Fatal(err)
			}
			if from >= span.End {
				end = span.End
			} else if end < 0 {
				continue
			}
			events, notes := scanAll(t, fast, Span{Source: span.Source, Format: span.Format, Start: start, End: end, Time: logs.NoTime})
			got, lines, start = append(got, events...), lines+notes.Lines, end
		}
		if diff := cmp.Diff(want, got); diff != "" || lines != wantNotes.Lines {
			t.Fatal(fmt.Sprintf("chunks of %d: %d lines for %d (-plain +fast):\n%s", size, lines, wantNotes.Lines, diff))
		}
	}
	checkRereading(t, fast, span)
}

// checkRereading reads each event again from its own lines alone.
func checkRereading(t fataler, p *Parser, span Span) {
	var spans []Span
	var want []string
	_, _ = p.Scan(span, func(r *Record) bool {
		r.Event(false) // for what is read on demand
		spans, want = append(spans, Span{Source: span.Source, Format: span.Format, Start: r.Offset, End: r.End, Time: r.Time}), append(want, show(r))
		return true
	})
	for i, own := range spans {
		if got, _ := scanAll(t, p, own); len(got) == 0 || got[0] != want[i] || len(got) > 1 && !span.Format.interleaved {
			text, _ := io.ReadAll(io.NewSectionReader(own.Source, own.Start, own.End-own.Start))
			t.Fatal(fmt.Sprintf("read alone, %q becomes %q from\n%s", want[i], got, text))
		}
	}
}

func TestSkeletonsRestWhileNoStructureRepeats(t *testing.T) {
	lines := func(count int, key func(line int) int) (text []byte) {
		for i := range count {
			text = fmt.Appendf(text, `{"time":"2026-03-10T10:15:34Z","k%d":1,"level":"warn","msg":"low %d"}`+"\n", key(i), i)
		}
		return text
	}
	varied, regular := lines(2*maxMisses, func(line int) int { return line }), lines(restLines, func(int) int { return -1 })
	checkShortcuts(t, slices.Concat(varied, regular, varied), 1<<30)
	p := NewParser(nil)
	if scanAll(t, p, spanOf(t, p, varied)); p.patience.rest == 0 {
		t.Error("skeletons were still tried after lines that never repeat")
	}
	if scanAll(t, p, spanOf(t, p, regular)); p.patience.rest > 0 {
		t.Error("skeletons were not tried again for lines that repeat")
	}
}

func TestShortcutsNeverChangeMixedLogs(t *testing.T) {
	all := allExamples(t)
	rapid.Check(t, func(t *rapid.T) {
		var pool []string
		for _, s := range rapid.SliceOfN(rapid.SampledFrom(all), 1, 3).Draw(t, "samples") {
			pool = slices.AppendSeq(append(pool, "\n"), strings.Lines(s.text))
		}
		var input []byte
		for _, line := range rapid.SliceOfN(rapid.SampledFrom(pool), 30, 120).Draw(t, "lines") {
			input = append(input, line...)
		}
		checkShortcuts(t, input, 1<<20, 97, rapid.Int64Range(200, 900).Draw(t, "size"))
	})
}

func TestSkeletonsAgreeWithTheLibraryOnDamagedLines(t *testing.T) {
	const object = `{"time":"2026-03-10T10:15:34Z","level":"info","n":-1.5e3,"ok":true,"no":null,"a":[1,"x",{"b":[]}],"msg":"say \"hi\"\\"}`
	const pairs = `time=2026-03-10T10:15:34Z level=info n=1 flag empty= msg="say \"hi\"\\" last=x`
	const unescaped = `{"time":"2026-03-10T10:15:34Z","a key that is longer than four words":"x","app":"cart","trace_id":"4bf92f3577b34da6a3","level":"warn","msg":"said hi to all who came"}`
	rapid.Check(t, func(t *rapid.T) {
		whole := rapid.SampledFrom([]string{object, pairs, unescaped, strings.ReplaceAll(pairs, `\`, "")}).Draw(t, "line")
		input := whole + "\n"
		for range 40 {
			at := rapid.IntRange(0, len(whole)-1).Draw(t, "at")
			insert := rapid.SampledFrom([]string{"", `"`, `\`, " ", "\t", "{", "}", "[", "]", ",", ":", "=", "0", "e", ".", "null", `","x":"`, "é", "\xff"}).Draw(t, "insert")
			input += whole[:at] + insert + whole[min(len(whole), at+rapid.IntRange(0, 4).Draw(t, "cut")):] + "\n" + whole + "\n"
		}
		checkShortcuts(t, []byte(input), 1<<20)
	})
}

func TestMessagesSurviveJSON(t *testing.T) {
	p := NewParser(nil)
	rapid.Check(t, func(t *rapid.T) {
		message := rapid.String().Draw(t, "message")
		line, _ := json.Marshal(map[string]string{"level": "info", "message": message})
		var got []string
		_, _ = p.Scan(spanOf(t, p, line), func(r *Record) bool {
			got = append(got, string(r.Message))
			return true
		})
		if !slices.Equal(got, []string{message}) {
			t.Fatalf("%s gives %q", line, got)
		}
	})
}

func TestLineEndingsAndBlankLinesChangeNothing(t *testing.T) {
	for _, s := range allExamples(t) {
		want, _ := parse(t, s.text)
		for name, text := range map[string]string{
			"CRLF":            strings.ReplaceAll(s.text, "\n", "\r\n"),
			"byte-order mark": "\uFEFF" + s.text,
			"blank lines":     "\n" + strings.ReplaceAll(s.text, "\n", "\n \n"),
			"no last newline": strings.TrimSuffix(s.text, "\n"),
			"a hole of NULs":  strings.Repeat("\x00", 100) + s.text,
		} {
			if got, _ := parse(t, text); !slices.Equal(got, want) {
				t.Errorf("%s with %s:\n%s", s.name, name, cmp.Diff(want, got))
			}
		}
	}
}

func TestNoLineOfATraceIsOrdinary(t *testing.T) {
	for _, s := range allExamples(t) {
		for line := range bytes.SplitSeq([]byte(s.text), newline) {
			known := stack.IsFrame(line) || stack.IsHeadline(line) || stack.IsCall(line) || stack.Continues(line) || stack.OpensTraceback(line) || stack.OpensNodeCrash(line)
			if known && stack.IsOrdinary(line) {
				t.Errorf("%q", line)
			}
		}
	}
}

func TestAnOverlongLineIsCutAndKeepsItsHead(t *testing.T) {
	long := strings.Repeat("x", MaxLine+3*blockBytes)
	input := `{"level":"error","msg":"big ` + long + "\"}\n" + `{"level":"info","msg":"next"}` + "\nWARN text " + long
	events, notes := parse(t, input)
	if len(events) != 3 || notes.Cut != (Note{2, 0}) || notes.Broken.Count != 0 || notes.Lines != 3 {
		t.Fatalf("%d events, notes %+v", len(events), notes)
	}
	for i, want := range []string{`- file/error "big xxx`, `- file/info "next"`, `- file/warn "text xxx`} {
		if !strings.HasPrefix(events[i], want) || len(events[i]) > MaxLine+64 {
			t.Errorf("event %d has %d bytes and starts %.30q", i, len(events[i]), events[i])
		}
	}
}

func TestAnEndlessEventIsSplitAndLosesNoLine(t *testing.T) {
	const frame, frames = "\tat c.e.Foo.recurse(Foo.java:7)\n", 30_000
	input := "2026-03-10 10:15:34 ERROR overflow\n" + strings.Repeat(frame, frames) + "2026-03-10 10:15:35 INFO next\n"
	events, _ := parse(t, input)
	if got := strings.Count(strings.Join(events, ""), "recurse"); got != frames || len(events) < 3 || !strings.Contains(events[0], "overflow") {
		t.Errorf("%d frames in %d events", got, len(events))
	}
	checkShortcuts(t, []byte(input), 300_000)
}

var typicalLines = map[string]string{
	"json":   `{"@timestamp":"2026-03-10T10:15:34.782Z","log":{"level":"ERROR"},"service":{"name":"cart","version":"2.1.0"},"trace":{"id":"4bf92f3577b34da6a3ce929d0e0e4736"},"message":"Connection refused to 10.0.4.7:6379"}`,
	"logfmt": `ts=2026-03-10T10:15:34.782Z level=error service=cart trace_id=4bf92f3577b34da6a3ce929d0e0e4736 msg="Connection refused to 10.0.4.7:6379"`,
	"docker": `{"log":"2026-03-10 10:15:34,782 ERROR [main] c.e.Cart - Connection refused to 10.0.4.7:6379\n","stream":"stdout","time":"2026-03-10T10:15:34.783Z"}`,
	"log4j":  `2026-03-10 10:15:34,782 ERROR [pool-1-thread-2] com.example.shop.Cart: Connection refused to 10.0.4.7:6379`,
	"syslog": `Mar 10 10:15:34 web1 sshd[4242]: Failed password for root from 10.0.4.7 port 6379 ssh2`,
	"access": `10.0.0.1 - - [10/Mar/2026:10:15:34 +0100] "GET /cart?id=7 HTTP/1.1" 502 157 "-" "Mozilla/5.0 (X11; Linux x86_64)"`,
}

func TestALineAllocatesNothing(t *testing.T) {
	visit := func(r *Record) bool {
		_, _, _, _, _, _, _ = r.Instance(), r.Version(), r.Route(), r.Status(), r.Duration(), r.SpanID(), r.Written()
		return true
	}
	for name, line := range typicalLines {
		p := NewParser(nil)
		span := spanOf(t, p, bytes.Repeat([]byte(line+"\n"), 500))
		if n := testing.AllocsPerRun(3, func() { _, _ = p.Scan(span, visit) }); n > 5 {
			t.Errorf("%s: %v allocations for 500 lines", name, n)
		}
	}
}

func BenchmarkScan(b *testing.B) {
	const lines = 10_000
	run := func(name, line string, plain bool) {
		b.Run(name, func(b *testing.B) {
			p := NewParser(nil)
			p.plain = plain
			span := spanOf(b, p, bytes.Repeat([]byte(line+"\n"), lines))
			b.SetBytes(span.End)
			for b.Loop() {
				_, _ = p.Scan(span, func(*Record) bool { return true })
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/lines, "ns/line")
		})
	}
	for _, name := range slices.Sorted(maps.Keys(typicalLines)) {
		run(name, typicalLines[name], false)
	}
	run("json-without-skeletons", typicalLines["json"], true)
}

func FuzzScan(f *testing.F) {
	for _, s := range allExamples(f) {
		f.Add([]byte(s.text))
	}
	f.Fuzz(func(t *testing.T, input []byte) { checkShortcuts(t, bytes.Repeat(input, 2), 1<<20, 61) })
}

func TestSplicedLinesNeitherPanicNorDependOnShortcuts(t *testing.T) {
	var lines []string
	for _, s := range allExamples(t) {
		lines = slices.AppendSeq(lines, strings.Lines(s.text))
	}
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		near := rng.IntN(len(lines))
		var input []byte
		for range 60 {
			a, b := lines[(near+rng.IntN(6))%len(lines)], lines[rng.IntN(len(lines))]
			at := rng.IntN(len(a))
			tails := []string{"\n", a[at:], a[min(len(a)-1, at+rng.IntN(9)):], b[rng.IntN(len(b)):], string(" []:|\t\"<(-"[rng.IntN(10)]) + a[at:]}
			input = append(append(input, a[:at]...), tails[rng.IntN(len(tails))]...)
		}
		checkShortcuts(t, input, 1<<20, 150)
	})
}
