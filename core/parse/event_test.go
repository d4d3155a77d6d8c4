package parse

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/searchops-dev/searchops/core/logs"
)

// A word is put anywhere in any line of the examples, which may spoil the line's format. A search must find it.
func TestNoWordIsLost(t *testing.T) {
	all, gaps := allExamples(t), regexp.MustCompile(`[ \[(=|]|:"`)
	rapid.Check(t, func(t *rapid.T) {
		lines := slices.Collect(strings.Lines(rapid.SampledFrom(all).Draw(t, "example").text))
		var words []string
		for i, line := range lines {
			if places := gaps.FindAllStringIndex(line, -1); len(places) > 0 && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//") {
				word, at := fmt.Sprintf("Needle%dx", i), rapid.SampledFrom(places).Draw(t, "place")[1]
				lines[i], words = line[:at]+word+rapid.SampledFrom([]string{"", " ", ": ", " - "}).Draw(t, "mark")+line[at:], append(words, word)
			}
		}
		input := strings.Join(lines, "")
		var written []byte
		p := NewParser(nil)
		_, _ = p.Scan(spanOf(t, p, []byte(input)), func(r *Record) bool {
			if written = append(written, r.Written()...); !bytes.Contains(r.Written(), r.Text()) {
				t.Fatalf("%q lacks the event's own text %q", r.Written(), r.Text())
			}
			return true
		})
		for _, word := range words {
			if !bytes.Contains(written, []byte(word)) {
				t.Fatalf("%s is lost from\n%s", word, input)
			}
		}
	})
}

func TestEscapedTextIsFoundInAnyFieldAndWrapping(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("a\"\\<é\n\t😀/ "))).Draw(t, "text")
		inner, _ := json.Marshal(map[string]string{"level": "info", "msg": "x", "detail": text})
		outer, _ := json.Marshal(map[string]string{"log": string(inner), "stream": "stdout"})
		for _, line := range []string{string(inner), string(outer), "2026-03-10T10:15:34Z stdout F " + string(inner)} {
			p := NewParser(nil)
			_, _ = p.Scan(spanOf(t, p, []byte(line)), func(r *Record) bool {
				if !bytes.Contains(r.Written(), []byte(text)) {
					t.Fatalf("%q lacks %q", r.Written(), text)
				}
				return true
			})
		}
	})
}

func TestAnEventKeepsTheTypesOfItsFields(t *testing.T) {
	got := NewDocuments(nil, nil, nil).Parse([]byte(`{"level":"warn","msg":"x","error":"y","took_ms":1.5,"ok":false,"zip":"7","tags":[1,2]}`)).Event(true)
	want := logs.Event{Level: logs.Warn, Message: "x", Error: "y", DurationMs: new(1.5), Fields: map[string]logs.Value{
		"took_ms": {Text: "1.5", Literal: true}, "ok": {Text: "false", Literal: true}, "zip": {Text: "7"}, "tags": {Text: "1, 2"},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAFieldThatAShipperCopiedOutOfALineCountsOnce(t *testing.T) {
	r := NewDocuments(nil, nil, nil).Parse([]byte(`{"status":401,"log":"{\"level\":\"warn\",\"msg\":\"denied\",\"status\":401}"}`))
	if got := r.Event(true).Fields["status"]; got != (logs.Value{Text: "401", Literal: true}) || len(r.AppendValues(nil, "status")) != 1 {
		t.Errorf("got %v", got)
	}
}
