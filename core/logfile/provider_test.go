package logfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

var epoch = time.Date(2026, 3, 10, 10, 0, 0, 0, time.UTC)

// line is a JSON record some seconds after the epoch.
func line(second int, level, message string) string {
	return fmt.Sprintf(`{"time":%q,"level":%q,"msg":%q}`+"\n", epoch.Add(time.Duration(second)*time.Second).Format(time.RFC3339), level, message)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inFolder writes files, given as name and content in turn, and makes their folder the current one.
func inFolder(t testing.TB, files ...string) {
	t.Chdir(t.TempDir())
	for i := 0; i < len(files); i += 2 {
		check(t, os.MkdirAll(filepath.Dir(files[i]), 0o700))
		check(t, os.WriteFile(files[i], []byte(files[i+1]), 0o600))
	}
}

func appendTo(t testing.TB, name, text string) {
	f := must(os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	defer f.Close()
	_, err := f.WriteString(text)
	check(t, err)
}

func open(t testing.TB, options Options) *Provider {
	t.Helper()
	if options.Zone == nil {
		options.Zone = time.UTC
	}
	p, err := New(options)
	check(t, err)
	t.Cleanup(func() { p.Close() })
	return p
}

func paths(names ...string) Options { return Options{Paths: names} }

func everything(t testing.TB, p *Provider, filters ...logs.Filter) *logs.Page {
	t.Helper()
	page, err := p.Search(t.Context(), logs.Search{Query: logs.Query{}.With(filters...), Limit: 5000, OldestFirst: true, WithFields: true})
	check(t, err)
	return page
}

func each(events []logs.Event, pick func(logs.Event) string) (picked []string) {
	for _, e := range events {
		picked = append(picked, pick(e))
	}
	return picked
}

func message(e logs.Event) string { return e.Message }

func equal(t testing.TB, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func warned(t testing.TB, c logs.Coverage, code, words string) {
	t.Helper()
	if !slices.ContainsFunc(c.Warnings, func(w fault.Warning) bool { return w.Code == code && strings.Contains(w.Message, words) }) {
		t.Errorf("no %s warning with %q among %v", code, words, c.Warnings)
	}
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(io.WriteString(w, text))
	w.Close()
	return out.String()
}

func TestEveryPackagingGivesTheSameEvents(t *testing.T) {
	const a, b = `{"@timestamp":"2026-03-10T10:00:01Z","log":{"level":"error"},"message":"no \"stock\", sorry\nat all","pod":"p-1"}`,
		`{"@timestamp":"2026-03-10T10:00:02Z","log":{"level":"info"},"message":"prêt"}`
	lines := a + "\n" + b + "\n"
	pretty := strings.NewReplacer(`{"`, "{\n  \"", `","`, "\",\n  \"", `"}`, "\"\n}")
	hits := `{"took":3,"_shards":{"total":1},"hits":{"total":{"value":2},"max_score":null,"hits":[{"_source":` + a + `},{"_source":` + b + `}]},"aggregations":{}}`
	const table = "\"Mar 10, 2026 @ 10:00:01.000\",error,\"no \"\"stock\"\", sorry\nat all\",p-1\r\n\"Mar 10, 2026 @ 10:00:02.000\",info,prêt,-\r\n"
	want := []logs.Event{
		{Time: epoch.Add(time.Second), Level: logs.Error, Message: "no \"stock\", sorry\nat all", Fields: map[string]logs.Value{"pod": {Text: "p-1"}}},
		{Time: epoch.Add(2 * time.Second), Level: logs.Info, Message: "prêt", Fields: map[string]logs.Value{}},
	}
	for name, content := range map[string]string{
		"lines.log":       lines,
		"windows.log":     "\uFEFF" + a + "\r\n\r\n" + b,
		"old-mac.log":     a + "\r" + b + "\r",
		"commas.log":      a + ",\n" + b + ",\n",
		"powershell.log":  must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lines)),
		"packed.gz":       gzipped(a+"\n") + gzipped(b+"\n"),
		"misnamed.log":    gzipped(gzipped(lines)),
		"packed.zst":      string(must(zstd.NewWriter(nil)).EncodeAll([]byte(lines), nil)),
		"array.json":      "[" + a + "," + b + "]",
		"array.json.gz":   gzipped("\uFEFF[\n" + pretty.Replace(a) + ",\n" + pretty.Replace(b) + "\n]\n"),
		"jq.json":         pretty.Replace(lines),
		"search.json":     hits,
		"search-2.json":   pretty.Replace(hits),
		"dump.ndjson":     `{"_source":` + a + "}\n" + `{"_source":` + b + "}\n",
		"discover.csv":    "\"@timestamp\",\"log.level\",message,pod\r\n" + table,
		"reporting.txt":   "\uFEFF_source.@timestamp,_source.log\\.level,_source.message,_source.pod\n" + table,
		"spreadsheet.csv": "Errors of today\n\nDate;Time;Level;Message;pod\n2026-03-10;10:00:01;error;\"no \"\"stock\"\", sorry\nat all\";p-1\n;;;;\n2026-03-10;10:00:02;info;prêt;\n",
	} {
		t.Run(name, func(t *testing.T) {
			inFolder(t, name, content)
			for _, options := range []Options{paths(name), {Paths: []string{"-"}, Stdin: strings.NewReader(content), StdinName: name}} {
				page := everything(t, open(t, options))
				for i := range page.Events {
					page.Events[i].ID, page.Events[i].Service, page.Events[i].Instance = "", "", ""
				}
				equal(t, want, page.Events)
				equal(t, []fault.Warning{}, page.Warnings)
			}
		})
	}
}

func TestFilesMergeByTimeAndNameTheirService(t *testing.T) {
	inFolder(t,
		"logs/cart.log", line(5, "info", "cart now"),
		"logs/cart.log.1", line(1, "info", "tie, later file")+line(4, "info", "cart rotated"),
		"logs/cart.log.10.gz", gzipped(line(1, "info", "tie, oldest file")),
		"logs/deep/db-2026-03-10.log", "\n2026-03-10 10:00:03 INFO db late\n2026-03-10 10:00:02 INFO db early\n",
		"logs/.hidden.log", line(0, "info", "hidden"),
	)
	p := open(t, paths("logs", "logs/cart.*"))
	equal(t, []string{
		"logs/cart.log.10.gz:1 cart tie, oldest file", "logs/cart.log.1:1 cart tie, later file", "logs/deep/db-2026-03-10.log:3 db db early",
		"logs/deep/db-2026-03-10.log:2 db db late", "logs/cart.log.1:2 cart cart rotated", "logs/cart.log:1 cart cart now",
	}, each(everything(t, p).Events, func(e logs.Event) string { return filepath.ToSlash(e.ID) + " " + e.Service + " " + e.Message }))
	equal(t, 3, len(must(p.Indices(t.Context(), "cart*"))))
	equal(t, 4, must(p.Status(t.Context())).Files)
}

func TestNothingIsDroppedSilently(t *testing.T) {
	var long strings.Builder
	for i := range 3000 {
		long.WriteString(line(i, "info", fmt.Sprint("event ", i*7919)))
	}
	packed := gzipped(long.String())
	inFolder(t,
		"app.log", "=== banner ===\n"+line(1, "error", "whole")+`{"time":"2026-03-10T10:00:02Z","le`+"\n"+line(3, "error", strings.Repeat("x", 5<<20)),
		"core.bin", strings.Repeat("\x7fELF\x02\x01\x00\x03", 100),
		"old.log.gz", packed[:len(packed)/2],
	)
	page := everything(t, open(t, paths(".")))
	warned(t, page.Coverage, "unreadable_lines", "2 lines are broken JSON and kept as text with no level, first at app.log:3, old.log.gz:")
	warned(t, page.Coverage, "lines_cut", "app.log:4")
	warned(t, page.Coverage, "skipped_files", "core.bin (not text)")
	warned(t, page.Coverage, "truncated_input", "old.log.gz, up to line")
	if !page.Partial || page.Total < 1000 || page.Total > 2000 {
		t.Errorf("partial %v, total %d", page.Partial, page.Total)
	}
}

func TestBadPathsAreErrorsWithHints(t *testing.T) {
	inFolder(t, "core.bin", strings.Repeat("\x01\x02\x03x", 100), "bad.gz", "\x1f\x8b\x08garbage", "core.gz", gzipped(strings.Repeat("\x01\x02\x03x", 100)))
	check(t, os.Mkdir("empty", 0o700))
	for path, code := range map[string]fault.Code{
		"gone.log": fault.FileNotFound, "*.log": fault.FileNotFound, "[": fault.FileNotFound, "empty": fault.FileNotFound,
		"core.bin": fault.FileUnreadable, "bad.gz": fault.FileUnreadable, "core.gz": fault.FileUnreadable,
	} {
		p, err := New(paths(path))
		if err == nil {
			_, err = p.Search(t.Context(), logs.Search{})
			p.Close()
		}
		if !fault.Is(err, code) || !strings.Contains(err.Error(), path) || fault.From(err).Hint == "" {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestCoverageSaysWhatIsMissing(t *testing.T) {
	inFolder(t, "app.log", `{"ts":1773136801,"message":"ERROR no stock","kubernetes":{"pod_name":"p"}}`+"\n"+`{"ts":1773136802,"message":"hello"}`+"\n", "bare.log", "one\ntwo\n", "empty.log", "")
	p := open(t, paths("app.log"))
	page := everything(t, p, logs.MinLevel{Level: logs.Error})
	equal(t, []string{"ERROR no stock"}, each(page.Events, message))
	warned(t, page.Coverage, "level_from_text", "1 event has")
	warned(t, page.Coverage, "no_level", "app.log:2")
	equal(t, logs.Bindings{
		logs.RoleTimestamp: {Name: "ts", Origin: logs.Detected}, logs.RoleMessage: {Name: "message", Origin: logs.Detected},
		logs.RoleService: {Name: fromFileName, Origin: logs.Detected}, logs.RoleLevel: {Name: fromText, Origin: logs.Detected},
		logs.RoleTraceID: {Name: "trace.id", Origin: logs.ByConvention},
	}, page.Fields)

	warned(t, everything(t, p, logs.Equals{Field: "pod", Value: "p"}).Coverage, "field_not_found", "Similar fields: kubernetes.pod_name")
	warned(t, must(p.Aggregate(t.Context(), logs.Aggregation{GroupBy: "traceId"})).Coverage, "field_not_found", "traceId")
	if page := everything(t, p, logs.Equals{Field: "kubernetes.pod_name", Value: "q"}); page.Total != 0 || len(page.Warnings) != 1 {
		t.Errorf("no match is not a missing field: %v", page.Warnings)
	}

	appendTo(t, "app.log", `{"ts":"soon","message":"INFO late"}`+"\n")
	warned(t, everything(t, p).Coverage, "time_from_neighbour", "app.log:3")

	bare := open(t, paths("bare.log"))
	equal(t, 2, len(must(bare.Census(t.Context(), logs.CensusRequest{})).Patterns))
	page = must(bare.Search(t.Context(), logs.Search{Query: logs.Query{Range: logs.Range{From: epoch}}}))
	if warned(t, page.Coverage, "no_time", "2 events"); !page.Partial {
		t.Error("a range over a file without times is not complete")
	}
	warned(t, everything(t, open(t, paths("empty.log"))).Coverage, "empty_input", "")
}

func TestAProfileNamesTheFields(t *testing.T) {
	inFolder(t, "app.log", `{"when":1773136801000,"what":"no stock","message":"decoy","grade":50}`+"\n", "sys.log", "Mar 10 10:00:00 web1 sshd[7]: hello\n")
	profile := logs.Profile{logs.RoleTimestamp: "when", logs.RoleMessage: "what", logs.RoleLevel: "grade", logs.RoleService: "host"}
	page := everything(t, open(t, Options{Paths: []string{"app.log"}, Profile: profile}))
	equal(t, []logs.Event{{ID: "app.log:1", Time: epoch.Add(time.Second), Level: logs.Error, Service: "app", Message: "no stock", Fields: map[string]logs.Value{"message": {Text: "decoy"}}}}, page.Events)
	equal(t, logs.Binding{Name: "what", Origin: logs.FromProfile}, page.Fields[logs.RoleMessage])
	warned(t, page.Coverage, "field_not_found", `"host"`)
	equal(t, "web1", everything(t, open(t, Options{Paths: []string{"sys.log"}, Profile: profile})).Events[0].Service)
}

func TestTimesComeFromTheEventsAndTheZone(t *testing.T) {
	inFolder(t, "app.log", "2026-03-10 12:00:00 INFO local\n2026-03-10T10:00:01Z INFO stated\n", "sys.log", "Dec 31 23:59:59 h a[1]: old\nJan  1 00:00:01 h a[1]: new\n")
	written := time.Date(2020, 1, 5, 0, 0, 0, 0, time.UTC)
	check(t, os.Chtimes("sys.log", written, written))
	page := everything(t, open(t, Options{Paths: []string{"."}, Zone: time.FixedZone("", 2*3600)}))
	equal(t, []string{"2019-12-31 21:59:59", "2019-12-31 22:00:01", "2026-03-10 10:00:00", "2026-03-10 10:00:01"},
		each(page.Events, func(e logs.Event) string { return e.Time.Format(time.DateTime) }))
	warned(t, page.Coverage, "assumed_year", "sys.log")
}

func TestAZoneThatSeveralShareIsPointedOut(t *testing.T) {
	if name, _ := time.Date(2026, 1, 10, 0, 0, 0, 0, time.Local).Zone(); name == "AST" {
		t.Skip("the local zone has that name")
	}
	inFolder(t, "app.log", "2026-01-10 12:00:00 AST ERROR no cart\n")
	warned(t, everything(t, open(t, Options{Paths: []string{"app.log"}, Zone: time.Local})).Coverage, "ambiguous_zone", "--timezone")
	equal(t, 0, len(everything(t, open(t, Options{Paths: []string{"app.log"}, Zone: time.FixedZone("", 3*3600)})).Warnings))
}

func TestAnAmbiguousDateNeedsItsOrder(t *testing.T) {
	day := strings.Repeat("03/04/2021 10:00:00 ERROR no cart\n", 5000)
	inFolder(t, "open.log", day, "told.log", day+"13/04/2021 10:00:00 ERROR no cart\n")
	if _, err := open(t, paths("open.log")).Search(t.Context(), logs.Search{}); err == nil || !strings.Contains(err.Error(), `open.log: the date in "03/04/2021 10:00:00"`) {
		t.Errorf("got %v", err)
	}
	equal(t, time.April, everything(t, open(t, paths("told.log"))).Events[0].Time.Month())
	for order, month := range map[parse.DateOrder]time.Month{parse.DayFirst: time.April, parse.MonthFirst: time.March} {
		equal(t, month, everything(t, open(t, Options{Paths: []string{"open.log"}, DateOrder: order})).Events[0].Time.Month())
	}
}

func TestAPastedDocumentMayHaveRemarksAroundIt(t *testing.T) {
	inFolder(t, "a.json", "# GET /logs 200 OK\n```json\n[\n  "+line(1, "error", "no cart")+"]\n```\nleft over\n",
		"b.json", "```\n"+line(2, "info", "in a fence")+"```\n", "c.json", "[\n"+line(3, "info", "before a comma")+",\n]\n")
	equal(t, []string{"no cart", "left over", "in a fence", "before a comma"}, each(everything(t, open(t, paths("."))).Events, message))
}

func TestPostgresCSVNeedsNoHeader(t *testing.T) {
	inFolder(t, "pg.csv", `2026-03-10 10:00:00.126 UTC,"app","shop",39,"[local]",6b38.7d27,3,"INSERT",2026-03-10 09:51:52 UTC,0/4,754,ERROR,23505,"duplicate key",,,,,,,,,"psql","client backend",,0`+"\n")
	e := everything(t, open(t, paths("pg.csv"))).Events[0]
	equal(t, "pg.csv:1 pg error duplicate key 23505", fmt.Sprint(e.ID, " ", e.Service, " ", e.Level, " ", e.Message, " ", e.Fields["state_code"].Text))
}

func TestInputPastALimitIsRefusedOrCut(t *testing.T) {
	inFolder(t, "bomb.gz", strings.Repeat(gzipped(strings.Repeat("a", 8<<20)), 100),
		"huge.json", "["+line(1, "error", "first")+`,{"msg":"`+strings.Repeat("a", 20<<20),
		"wide.log", `{"`+strings.Repeat("k", 1000)+`":[`+strings.Repeat("1,", 100_000)+`1],"msg":"after"}`)
	if _, err := open(t, paths("bomb.gz")).Search(t.Context(), logs.Search{}); err == nil || !strings.Contains(err.Error(), "bomb.gz unpacks to more than") {
		t.Errorf("got %v", err)
	}
	page := everything(t, open(t, paths("huge.json")))
	warned(t, page.Coverage, "truncated_input", "a record is larger than")
	equal(t, []string{"first"}, each(page.Events, message))
	wide := everything(t, open(t, paths("wide.log"))).Events[0]
	equal(t, "after [1,1", wide.Message+" "+wide.Fields[strings.Repeat("k", 1000)].Text[:4])
}

func TestLaterCallsSeeTheFilesAsTheyAreNow(t *testing.T) {
	filler := strings.Repeat(line(0, "info", "filler"), 5000)
	inFolder(t, "app.log", filler+line(1, "error", "first"))
	p := open(t, paths("*.log"))
	p.chunkBytes = 16 << 10
	failures := func() []string { return each(everything(t, p, logs.MinLevel{Level: logs.Error}).Events, message) }
	equal(t, []string{"first"}, failures())

	appendTo(t, "app.log", line(2, "error", "appended"))
	appendTo(t, "new.log", line(3, "error", "new file"))
	equal(t, []string{"first", "appended", "new file"}, failures())

	f := must(os.OpenFile("app.log", os.O_WRONLY, 0))
	must(f.WriteAt([]byte(line(0, "error", "edits")), int64(len(filler)/2)))
	f.Close()
	check(t, os.Chtimes("app.log", time.Time{}, time.Now().Add(time.Minute)))
	check(t, os.Remove("new.log"))
	equal(t, []string{"edits", "first", "appended"}, failures())

	check(t, os.WriteFile("app.log", []byte(line(4, "error", "rewritten")+filler+filler), 0o600))
	equal(t, []string{"rewritten"}, failures())
}

type countingReader struct {
	io.Reader
	bytes atomic.Int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.bytes.Add(int64(n))
	return n, err
}

func TestStdinIsReadOnceAndLeavesNoFile(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	text := strings.Repeat(line(1, "info", "hello"), 100)
	stdin := &countingReader{Reader: strings.NewReader(text)}
	p := open(t, Options{Paths: []string{"-", "-"}, Stdin: stdin})
	equal(t, []int64{100, 100, int64(len(text))}, []int64{everything(t, p).Total, everything(t, p).Total, stdin.bytes.Load()})
	p.Close()
	equal(t, 0, len(must(os.ReadDir(temp))))
}

func TestAFullDiskIsAnError(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	_, err := open(t, Options{Paths: []string{"-"}, Stdin: strings.NewReader("hello\n")}).Search(t.Context(), logs.Search{})
	if !fault.Is(err, fault.StorageFailed) {
		t.Errorf("got %v", err)
	}
}

func TestAnEndlessPipe(t *testing.T) {
	t.Parallel()
	r, w := io.Pipe()
	defer w.Close()
	go func() { _, _ = io.WriteString(w, line(1, "info", "whole")+`{"time":`) }()
	p := open(t, Options{Paths: []string{"-"}, Stdin: r, Impatient: true})
	page := everything(t, p)
	equal(t, []string{"whole"}, each(page.Events, message))
	warned(t, page.Coverage, "input_open", "first 1 line")

	must(io.WriteString(w, `"2026-03-10T10:00:02Z","level":"info","msg":"later"}`+"\n"))
	w.Close()
	for page.Partial {
		page = everything(t, p)
	}
	equal(t, []string{"whole", "later"}, each(page.Events, message))
}

func TestACancelledCallStopsWaitingAndReading(t *testing.T) {
	r, w := io.Pipe()
	defer w.Close()
	inFolder(t, "app.log", strings.Repeat(line(1, "info", "hello"), 1000))
	for _, options := range []Options{{Paths: []string{"-"}, Stdin: r}, paths("app.log")} {
		p := open(t, options)
		p.chunkBytes = 1 << 10
		ctx, cancel := context.WithCancel(t.Context())
		var reports atomic.Int64
		_, err := p.Census(logs.WithProgress(ctx, func(logs.Progress) { reports.Add(1); cancel() }), logs.CensusRequest{})
		if !errors.Is(err, context.Canceled) || reports.Load() != 1 {
			t.Errorf("%v: %v after %d reports", options.Paths, err, reports.Load())
		}
	}
}

func TestSchemaListsTheFields(t *testing.T) {
	inFolder(t, "app.log", `{"ts":1773136801,"msg":"a","n":1,"ok":true}`+"\n"+`{"ts":1773136801,"msg":"a","n":"x"}`+"\n")
	equal(t, []logs.FieldType{
		{Path: "msg", Type: "string", Groupable: true}, {Path: "n", Type: "number|string", Groupable: true},
		{Path: "ok", Type: "boolean", Groupable: true}, {Path: "ts", Type: "date", Groupable: true},
	}, must(open(t, paths("app.log")).Schema(t.Context(), "")).Types)
}

func TestAnIndexSelectsFilesOrIsRefused(t *testing.T) {
	inFolder(t, "logs/app.log", line(1, "info", "app"), "logs/app.log.1", line(0, "info", "old"), "logs/db.log", line(2, "info", "db"))
	p := open(t, paths("logs"))
	for index, want := range map[string][]string{"": {"old", "app", "db"}, "app.log": {"app"}, "app*": {"old", "app"}, "logs/db.log,app.log,none*": {"app", "db"}} {
		query := logs.Query{Index: index}
		equal(t, want, each(must(p.Search(t.Context(), logs.Search{Query: query, Limit: 5, OldestFirst: true})).Events, message))
		equal(t, int64(len(want)), must(p.Aggregate(t.Context(), logs.Aggregation{Query: query})).Total)
		equal(t, int64(len(want)), must(p.Census(t.Context(), logs.CensusRequest{Query: query})).Scanned)
	}
	for _, index := range []string{"nonsense", "logs-*", "app.log,nonsense"} {
		_, searchErr := p.Search(t.Context(), logs.Search{Query: logs.Query{Index: index}})
		_, schemaErr := p.Schema(t.Context(), index)
		for _, err := range []error{searchErr, schemaErr, p.Follow(t.Context(), logs.Query{Index: index}, 0, nil)} {
			if !fault.Is(err, fault.IndexNotFound) || !strings.Contains(fault.From(err).Hint, "logs/db.log") {
				t.Errorf("%s: %v", index, err)
			}
		}
	}
}

func TestAFileWithoutTimesSaysSoInEveryCall(t *testing.T) {
	inFolder(t, "app.log", "ERROR no clock here\n")
	p := open(t, paths("app.log"))
	for _, c := range []logs.Coverage{
		everything(t, p).Coverage, must(p.Aggregate(t.Context(), logs.Aggregation{})).Coverage,
		must(p.Census(t.Context(), logs.CensusRequest{})).Coverage, must(p.Schema(t.Context(), "")).Coverage,
	} {
		warned(t, c, "no_time", "app.log")
	}
	warned(t, everything(t, p, logs.Exists{Field: "route"}).Coverage, "field_not_found", `"route"`)
}
