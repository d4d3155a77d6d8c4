package input

import (
	"bufio"
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// converted gives the lines that an input is turned into, and the input itself if it needs no converting.
func converted(name, input string) (string, error) {
	convert := converterFor([]byte(input[:min(len(input), sniffBytes)]), name, func([]byte) {})
	if convert == nil {
		return input, nil
	}
	var out strings.Builder
	dst := bufio.NewWriter(&out)
	err := convert(dst, strings.NewReader(input))
	_ = dst.Flush()
	return strings.TrimSpace(out.String()), err
}

const (
	otlpBatch = `{"resourceLogs":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"till"}}]},"scopeLogs":[{"scope":{"name":"app"},"logRecords":[` +
		`{"timeUnixNano":"1773137734000000000","severityNumber":17,"body":{"stringValue":"no change"},"traceId":"4bf9","attributes":[` +
		`{"key":"n","value":{"intValue":"7"}},{"key":"l","value":{"arrayValue":{"values":[{"boolValue":true},{}]}}}]},` +
		`{"observedTimeUnixNano":1773137735000000000,"severityNumber":"SEVERITY_NUMBER_WARN","body":{"kvlistValue":{"values":[{"key":"message","value":{"stringValue":"low"}}]}}}]}]}]}`
	otlpLines = `{"timeUnixNano":"1773137734000000000","severityNumber":17,"body":"no change","traceId":"4bf9","attributes":{"l":[true,null],"n":7},"resource":{"service.name":"till"},"scope.name":"app"}` + "\n" +
		`{"observedTimeUnixNano":1773137735000000000,"severityNumber":"WARN","body":{"message":"low"},"resource":{"service.name":"till"},"scope.name":"app"}`
	tableLine = `{"time":"2026-03-10 10:15:34.000","message":"Total"}`
)

var exports = map[string]struct{ input, want string }{
	"otlp.jsonl":        {otlpBatch + "\n" + otlpBatch, otlpLines + "\n" + otlpLines},
	"otlp-pretty.json":  {"{\n  " + strings.ReplaceAll(otlpBatch[1:], "[", "[\n"), otlpLines},
	"otlp-damaged.json": {`{"resourceMetrics":[]}` + "\n" + otlpBatch[:40] + "\n" + otlpBatch, otlpBatch[:40] + "\n" + otlpLines},
	"otlp-array.json":   {"[" + otlpBatch + "]", otlpLines},
	"otlp-edited.json":  {strings.TrimSuffix(otlpBatch, "}") + ",}", otlpLines},
	"units.csv":         {"message;level;duration\n;;[s]\nx;info;1,25\n", `{"message":"x","level":"info","duration_s":"1.25"}`},
	"loki.json": {
		`{"status":"success","data":{"resultType":"streams","result":[{"stream":{"app":"till"},"values":[["1773137734000000000","opened"]]}]}}`,
		`{"labels":{"app":"till"},"line":"opened","timestamp":"1773137734000000000"}`,
	},
	"cloudtrail.json": {`{"Records":[{"eventName":"a"},{"eventName":"b"}]}`, `{"eventName":"a"}` + "\n" + `{"eventName":"b"}`},
	"fenced.txt":      {"```csv\ntime,message\n2026-03-10 10:15:34.000,Total\n```\n", tableLine},
	"serial.csv":      {"time,message\n46091.4274768519,Total\n", tableLine},
	"comma.csv":       {"time;message\n46091,4274768519;Total\n", tableLine},
	"split.csv":       {"date,time,message\n46091,0.4274768519,x\n", `{"date":"2026-03-10","time":"10:15:34.000","message":"x"}`},
	"total.csv":       {"time,message,took\n2026-03-10 10:15:34.000,Total,\nTotal,,42.5\n", tableLine},
}

func TestExportsBecomeOneRecordALine(t *testing.T) {
	for name, c := range exports {
		if got, err := converted(name, c.input); err != nil || got != c.want {
			t.Errorf("%s: %v\n%s", name, err, cmp.Diff(c.want, got))
		}
	}
}

func FuzzConvert(f *testing.F) {
	for name, c := range exports {
		f.Add(name, c.input)
	}
	f.Fuzz(func(t *testing.T, name, input string) {
		var out bytes.Buffer
		dst := bufio.NewWriter(&out)
		batchWriter{dst, func([]byte) {}}.writeBatch([]byte(input))
		_ = dst.Flush()
		for line := range bytes.Lines(out.Bytes()) {
			if !json.Valid(line) {
				t.Errorf("a batch gives %q", line)
			}
		}
		_, _ = converted(name, input) // it may fail, but not panic
	})
}
