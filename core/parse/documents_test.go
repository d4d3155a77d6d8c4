package parse

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core/logs"
)

func TestDocuments(t *testing.T) {
	d := NewDocuments(logs.Bindings{logs.RoleMessage: {Name: "what", Origin: logs.Detected}}, nil, nil)
	for source, want := range map[string]string{
		`{"what":"bound","message":"other","level":"warn"}`:                   "warn bound",
		`{"message":"detected"}`:                                              " detected",
		`{"log":"{\"level\":50,\"msg\":\"x\",\"err\":\"y\"}\n"}`:              "error x: y",
		`{"message":"level=warn msg=x"}`:                                      "warn x",
		`{"log":"E0310 10:15:34.1 1 a.go:1] x\n","stream":"stderr"}`:          "error x",
		`{"message":"2026-03-10 10:15:34,782 INFO [main] x","level":"INFO"}`:  "info x",
		`{"message":["a","b"]}`:                                               " a\nb",
		"{\n  \"message\": \"pretty\",\n  \"tags\": [\n 1,\n 2\n ]\n}":        " pretty",
		`{"log":"","stream":"stdout"}`:                                        " ",
		`{}`:                                                                  " ",
		`{"method":"GET","path":"/a","status":502,"@timestamp":"2026-03-10"}`: `error "GET /a" 502`,
	} {
		r := d.Parse([]byte(source))
		if got := fmt.Sprintf("%s %s", Level(r.Level), r.Text()); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

var wholeTraces = []string{
	"2026-03-10 10:15:34,782 ERROR [main] a.b.Pay - Could not pay\njava.io.IOException: broken\n\tat a.b.Pay.send(Pay.java:7)\nCaused by: a.b.Closed: gone\n\t... 3 more",
	"2026-03-10 10:15:34,782 ERROR Could not pay\nTraceback (most recent call last):\n  File \"a.py\", line 1, in pay\n    send()\n    ^^^^^^\nshop.Closed: gone\nDETAIL:  for good",
	"panic: boom\n[signal SIGSEGV: code=0x1]\n\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:7 +0x1d\ncreated by main.init\n\t/src/main.go:3 +0x1d",
	"2026-03-10 10:15:34.782100+00:00 [error] <0.13.0> crasher:\n2026-03-10 10:15:34.782100+00:00 [error] <0.13.0>\n2026-03-10 10:15:34.782100+00:00 [error] <0.13.0>   pid: <0.13.0>",
	"/app/a.js:7\n    throw new Error('x')\n    ^\nError: x\n    at pay (/app/a.js:7:11)",
}

// Two pods each write a trace at the same moment, and a shipper makes a record of each line.
func TestATraceIsOneEventInEveryWrapping(t *testing.T) {
	wrappers := map[string]func(pod, line string) any{
		"runtime": func(pod, line string) any { return map[string]string{"log": line, "stream": "stderr", "pod": pod} },
		"carrier": func(pod, line string) any { return map[string]string{"log": line, "host": pod} },
		"message": func(pod, line string) any { return map[string]string{"message": line, "host": pod} },
	}
	for name, wrap := range wrappers {
		for _, trace := range wholeTraces {
			var sources [][]byte
			for line := range strings.SplitSeq(trace+"\n2026-03-10 10:15:34,790 INFO next", "\n") {
				for _, pod := range []string{"pod-a", "pod-b"} {
					source, _ := json.Marshal(wrap(pod, line))
					sources = append(sources, append([]byte(`{"time":"2026-03-10T10:15:34.782Z",`), source[1:]...))
				}
			}
			whole := values(t, trace, "message")
			want := []string{whole, whole, "next", "next"}
			var inCluster, inFile []string
			members := 0
			NewDocuments(nil, time.UTC, nil).Join(sources, nil, func(r *Record, indices []int) {
				inCluster, members = append(inCluster, string(r.Text())), members+len(indices)
			})
			p := NewParser(nil)
			_, _ = p.Scan(spanOf(t, p, bytes.Join(sources, newline)), func(r *Record) bool {
				inFile = append(inFile, string(r.Text()))
				return true
			})
			if !slices.Equal(want, inCluster) || !slices.Equal(want, inFile) || members != len(sources) {
				t.Errorf("%s, %d of %d documents:\n%s%s", name, members, len(sources), cmp.Diff(want, inCluster), cmp.Diff(want, inFile))
			}
		}
	}
}

func TestALaterFrameIsNoPartOfAnEvent(t *testing.T) {
	sources := [][]byte{[]byte(`{"message":"ERROR x"}`), []byte(`{"message":"\tat a.b.C.d(C.java:1)"}`)}
	events := 0
	NewDocuments(nil, nil, nil).Join(sources, []int64{1e18, 1e18 + int64(TraceGap)}, func(*Record, []int) { events++ })
	if events != 2 {
		t.Errorf("%d events", events)
	}
}

func FuzzDocuments(f *testing.F) {
	for _, s := range allExamples(f) {
		f.Add([]byte(s.text))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		sources := bytes.Split(input, newline)
		for _, line := range sources {
			source, _ := json.Marshal(map[string]string{"message": string(line)})
			sources = append(sources, source)
		}
		members := 0
		NewDocuments(nil, nil, nil).Join(sources, nil, func(r *Record, indices []int) {
			members += len(indices)
			r.Event(true)
			r.Written()
		})
		if members != len(sources) {
			t.Errorf("%d of %d documents", members, len(sources))
		}
	})
}
