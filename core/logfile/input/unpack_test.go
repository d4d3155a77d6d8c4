package input

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func unpacked(text, name string) (string, error) {
	var out bytes.Buffer
	err := unpack(&out, io.Discard, strings.NewReader(text), origin{name: name, complete: true})
	return out.String(), err
}

func TestLogsThatLookLikeExportsStayAsTheyAre(t *testing.T) {
	for _, text := range []string{
		"[2026-03-10 10:15:34] ERROR x\n", "[main] INFO x\n", "[\nnot JSON\n", "{main} started\n", "[] empty list\n",
		`{"id":7,"msg":"cache","hits":{"a":1}}` + "\n" + `{"id":8,"msg":"cache","hits":{"a":1}}` + "\n",
		`{"took":7,"msg":"search"}` + "\n" + `{"took":8,"hits":[1]}` + "\n",
		"2026-03-10 10:15:34,782 INFO time,message\n", "error, message follows\n", "time\n",
		strings.Repeat("\x00", 3000) + "after a truncation\n", "\x1b[31mred\x1b[0m\n",
	} {
		if got, err := unpacked(text, "app.log"); got != text || err != nil {
			t.Errorf("%.60q became %.60q, %v", text, got, err)
		}
	}
}

func TestADamagedDocumentGivesWhatItHolds(t *testing.T) {
	if got, err := unpacked(`[{"a":1},{"a":2},{"a"`, "x.json"); !strings.HasPrefix(got, "{\"a\":1}\n{\"a\":2}\n") || err == nil {
		t.Errorf("truncated: %q, %v", got, err)
	}
	if got, err := unpacked("[{\"a\":1},\n{a},\n{\"a\":3}]", "x.json"); !strings.HasPrefix(got, "{\"a\":1}\n") || !strings.Contains(got, `{"a":3}`) || err != nil {
		t.Errorf("malformed: %q, %v", got, err)
	}
}

func TestARowKeepsItsLineNumber(t *testing.T) {
	got, err := unpacked("time,message\n1,\"two\nlines\"\n\n2,next,extra\n", "x.csv")
	if want := "\n" + `{"time":"1","message":"two\nlines"}` + "\n\n\n" + `{"time":"2","message":"next","column3":"extra"}` + "\n"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAPipeMayArriveByteByByte(t *testing.T) {
	const text = "[\n  {\n    \"a\": 1\n  }\n]\n"
	var out bytes.Buffer
	if err := unpack(&out, io.Discard, iotest.OneByteReader(strings.NewReader(text)), origin{name: "stdin"}); err != nil || strings.TrimSpace(out.String()) != `{"a":1}` {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func FuzzUnpack(f *testing.F) {
	for _, text := range []string{`[{"a":1}]`, "{\n\"a\":1}", `{"hits":{"hits":[{"_source":{}}]}}`, "Date;Time;Message\n1;2;\"3\"\n", "\xff\xfea\x00", "time,_source\n1,{}\n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := unpacked(text, "x.csv")
		if err == nil && len(text) < sniffBytes && isPlain([]byte(text), "x.csv") && got != text {
			t.Errorf("plain %q became %q", text, got)
		}
	})
}
