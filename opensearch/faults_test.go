package opensearch_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/credential"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/safehttp"
	"github.com/searchops-dev/searchops/opensearch"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

const canary = "canary-7f3a9c51e2d8"

func secret(t *testing.T, value string) *credential.Secret {
	t.Helper()
	store := credential.NewStore(t.TempDir())
	if err := store.Set(t.Context(), "TEST_SECRET", value); err != nil {
		t.Fatal(err)
	}
	return &credential.Secret{Store: store, Ref: "TEST_SECRET"}
}

// stageOf names the step of an investigation that a request belongs to.
func stageOf(r *http.Request) string {
	body := bodyOf(r)
	for _, stage := range [][2]string{
		{`"clauses"`, "count"}, {`"l0"`, "levels"}, {`"times"`, "traffic"}, {`"min_score"`, "profiles"}, {`Traceback`, "stack lines"},
		{`"seed":0`, "sample"}, {`"regexp"`, "remainder"}, {`{"trace.id`, "traces"}, {`"size":2,`, "nearest"}, {`"sort"`, "first events"},
	} {
		if strings.Contains(body, stage[0]) {
			return stage[1]
		}
	}
	return strings.TrimPrefix(strings.Split(r.URL.Path, "/")[2], "_")
}

var bomb = sync.OnceValue(func() []byte {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = writer.Write(make([]byte, 1<<20))
	writer.Close()
	return bytes.Repeat(packed.Bytes(), 1024) // members follow each other, for a GiB in all
})

// Each fault echoes the request's credential where it can, as careless gateways do.
func faults() map[string]struct {
	code  fault.Code
	serve http.HandlerFunc
} {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Retry-After", "60") // too long to wait, which keeps this test short
			answer(w, code, fmt.Sprintf(`{"error":"no upstream for %s"}`, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")))
		}
	}
	begin := func(w http.ResponseWriter) {
		answer(w, http.StatusOK, `{"took":1,"hits":`)
		w.(http.Flusher).Flush()
	}
	return map[string]struct {
		code  fault.Code
		serve http.HandlerFunc
	}{
		"401": {fault.AuthenticationFailed, status(http.StatusUnauthorized)},
		"429": {fault.RateLimited, status(http.StatusTooManyRequests)},
		"502": {fault.HTTPError, status(http.StatusBadGateway)},
		"503": {fault.HTTPError, status(http.StatusServiceUnavailable)},
		"504": {fault.RequestTimeout, status(http.StatusGatewayTimeout)},
		"redirect": {fault.RedirectDenied, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/login?next="+canary, http.StatusFound)
		}},
		"login page": {fault.InvalidJSON, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, "<!DOCTYPE html><html><title>Sign in, "+canary+"</title></html>")
		}},
		"another API": {fault.InvalidJSON, func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, `{"hello":"`+canary+`"}`) }},
		"stall":       {fault.RequestTimeout, func(w http.ResponseWriter, r *http.Request) { begin(w); <-r.Context().Done() }},
		"cut":         {fault.ConnectionFailed, func(w http.ResponseWriter, _ *http.Request) { begin(w); panic(http.ErrAbortHandler) }},
		"oversized": {fault.ResponseTooLarge, func(w http.ResponseWriter, _ *http.Request) {
			begin(w)
			for blanks, err := bytes.Repeat([]byte(" "), 1<<20), error(nil); err == nil; {
				_, err = w.Write(blanks)
			}
		}},
		"gzip bomb": {fault.ResponseTooLarge, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			answer(w, http.StatusOK, string(bomb()))
		}},
	}
}

// replaying remembers the real server's answers, since a hundred investigations ask the same.
func replaying() func(http.ResponseWriter, *http.Request, http.Handler) {
	var answers sync.Map
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		key := r.URL.String() + bodyOf(r)
		known, ok := answers.Load(key)
		if !ok {
			recorder := httptest.NewRecorder()
			server.ServeHTTP(recorder, r.WithContext(context.WithoutCancel(r.Context())))
			known = recorder
			answers.Store(key, known)
		}
		answer(w, known.(*httptest.ResponseRecorder).Code, known.(*httptest.ResponseRecorder).Body.String())
	}
}

func TestFaultsAtEachStageOfAnInvestigation(t *testing.T) {
	t.Parallel()
	var lines []byte
	for i := range 2400 {
		lines = fmt.Appendf(lines, `{"@timestamp":%q,"level":"error","trace.id":"trace-%08d","message":"Lost order %d"}`+"\n",
			ten.Add(time.Duration(i)*time.Second).Format(time.RFC3339Nano), i, 10000+i)
	}
	for i := range 720 {
		lines = fmt.Appendf(lines, `{"@timestamp":%q,"level":"info","message":"Fine"}`+"\n", baseline.From.Add(time.Duration(i)*10*time.Second).Format(time.RFC3339))
	}
	index := opensearchtest.Load(t, opensearchtest.Dynamic, lines)
	request, token, replay := investigate.Request{Query: in(index), Level: logs.Error}, secret(t, canary), replaying()
	run := func(t *testing.T, timeout time.Duration, intercept opensearchtest.Intercept) (*investigate.Package, error) {
		options := safehttp.Options{BaseURL: opensearchtest.NewProxy(t, intercept).URL, Auth: safehttp.Bearer(token), Timeout: timeout}
		return investigate.Run(t.Context(), connect(t, options, opensearch.Options{}), request)
	}
	var mu sync.Mutex
	var stages []string
	if whole, err := run(t, 0, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
		mu.Lock()
		stages = append(stages, stageOf(r))
		mu.Unlock()
		replay(w, r, server)
	}); err != nil || !whole.Summary.Complete {
		t.Fatalf("without a fault: %+v, %v", whole, err)
	}
	stages = slices.Compact(slices.Sorted(slices.Values(stages)))
	for _, stage := range []string{"count", "field_caps", "levels", "mapping", "profiles", "remainder", "sample", "stack lines", "traces", "traffic"} {
		same(t, "a stage "+stage, true, slices.Contains(stages, stage))
	}
	// A look at the times outside the periods only adds a remark, and may fail in silence.
	stages = slices.DeleteFunc(stages, func(stage string) bool { return stage == "nearest" })

	for name, injected := range faults() {
		t.Run(name, func(t *testing.T) {
			var running sync.WaitGroup
			for _, stage := range stages {
				try := func(timeout time.Duration) {
					found, err := run(t, timeout, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
						if stageOf(r) == stage {
							injected.serve(w, r)
						} else {
							replay(w, r, server)
						}
					})
					endsHonestly(t, stage, found, err, injected.code)
				}
				if name == "stall" { // these only wait
					running.Go(func() { try(time.Second) })
				} else {
					try(0)
				}
			}
			running.Wait()
		})
	}
}

func endsHonestly(t *testing.T, stage string, found *investigate.Package, err error, code fault.Code) {
	t.Helper()
	var shown any = found
	if err != nil {
		shown = fault.From(err)
		fails(t, err, code, "")
	} else if found.Summary.Complete || len(found.Warnings) == 0 || found.Summary.TotalMatches != 2400 {
		t.Errorf("%s: the package hides the fault: %v, %+v", stage, found.Warnings, found.Summary)
	}
	if text, _ := json.Marshal(shown); bytes.Contains(text, []byte(canary)) {
		t.Errorf("%s: the credential is in %s", stage, text)
	}
}

func TestTheServersOwnFailures(t *testing.T) {
	t.Parallel()
	index := load(t, opensearchtest.Dynamic, `"message":"a"`)
	failed := func(kind, reason string) string {
		return `{"error":{"root_cause":[],"type":"search_phase_execution_exception","reason":"","caused_by":{"type":"` + kind + `","reason":"` + reason + `"}}}`
	}
	for name, c := range map[string]struct {
		status int
		body   string
		code   fault.Code
		words  string
		tries  int64
	}{
		"a breaker as 500":   {500, failed("circuit_breaking_exception", "[fielddata] Data too large"), fault.RateLimited, "short of memory", 1},
		"a full queue":       {429, failed("rejected_execution_exception", "rejected"), fault.RateLimited, "queue is full", 3},
		"too many buckets":   {503, failed("too_many_buckets_exception", "Must be less than"), fault.QueryRejected, "more buckets", 1},
		"too many clauses":   {400, failed("too_many_nested_clauses", "maxClauseCount is set to 1024"), fault.QueryRejected, "more clauses", 6},
		"an unknown cause":   {500, failed("null_pointer_exception", "it broke"), fault.HTTPError, "it broke", 1},
		"an error as a text": {405, `{"error":"Incorrect HTTP method"}`, fault.HTTPError, "Incorrect HTTP method", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var tries atomic.Int64
			proxy := opensearchtest.NewProxy(t, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
				if !strings.HasSuffix(r.URL.Path, "/_search") {
					server.ServeHTTP(w, r)
					return
				}
				tries.Add(1)
				answer(w, c.status, c.body)
			})
			_, err := at(t, proxy.URL).Search(t.Context(), logs.Search{Query: in(index), Limit: 1})
			fails(t, err, c.code, c.words)
			same(t, "tries", c.tries, tries.Load())
		})
	}
}

func TestAPassingOverloadIsWaitedOut(t *testing.T) {
	t.Parallel()
	index := load(t, opensearchtest.Dynamic, `"level":"error","message":"a"`)
	var seen sync.Map
	proxy := opensearchtest.NewProxy(t, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
		if _, again := seen.LoadOrStore(r.URL.Path+bodyOf(r), true); again {
			server.ServeHTTP(w, r)
		} else {
			answer(w, http.StatusTooManyRequests, `{}`)
		}
	})
	census := take(t, at(t, proxy.URL), errorsOf(index))
	same(t, "events", int64(1), busiest(census).Total().Window.Count)
	caveats(t, census.Coverage, false)
}

func TestASearchThatTimedOutIsPartial(t *testing.T) {
	t.Parallel()
	index := load(t, opensearchtest.Dynamic, `"level":"error","message":"a"`)
	proxy := opensearchtest.NewProxy(t, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
		recorder := httptest.NewRecorder()
		server.ServeHTTP(recorder, r)
		answer(w, recorder.Code, strings.Replace(recorder.Body.String(), `"timed_out":false`, `"timed_out":true`, 1))
	})
	cluster := at(t, proxy.URL)
	caveats(t, search(t, cluster, in(index)).Coverage, true, "timed_out")
	caveats(t, aggregate(t, cluster, logs.Aggregation{Query: in(index)}).Coverage, true, "timed_out")
	caveats(t, take(t, cluster, errorsOf(index)).Coverage, true, "timed_out")
}

// The server cancels a search when its connection closes.
func TestCancellingHangsUpOnEverySearch(t *testing.T) {
	t.Parallel()
	index := load(t, opensearchtest.Dynamic, `"level":"error","message":"a"`)
	ctx, cancel := context.WithCancel(t.Context())
	var begun atomic.Int64
	hungUp := make(chan struct{}, 2)
	proxy := opensearchtest.NewProxy(t, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/_search") {
			server.ServeHTTP(w, r)
			return
		}
		if begun.Add(1) == int64(cap(hungUp)) {
			cancel()
		}
		<-r.Context().Done()
		hungUp <- struct{}{}
	})
	if _, err := at(t, proxy.URL).Census(ctx, errorsOf(index)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	for range cap(hungUp) {
		select {
		case <-hungUp:
		case <-time.After(10 * time.Second):
			t.Fatal("a search is still open")
		}
	}
}

func TestFollowOutlastsAFailedPoll(t *testing.T) {
	t.Parallel()
	index := load(t, opensearchtest.Dynamic, `"message":"a"`, `"message":"b"`)
	var once sync.Once
	proxy := opensearchtest.NewProxy(t, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
		serve := func() { server.ServeHTTP(w, r) }
		if strings.Contains(bodyOf(r), "date_histogram") {
			once.Do(func() {
				opensearchtest.Append(t, index, documents(`"message":"late"`))
				serve = func() { answer(w, http.StatusInternalServerError, `{}`) }
			})
		}
		serve()
	})
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	var got logs.Page
	err := at(t, proxy.URL).Follow(ctx, logs.Query{Index: index}, 1, func(events []logs.Event) error {
		if got.Events = append(got.Events, events...); len(got.Events) > 1 {
			cancel()
		}
		return nil
	})
	same(t, "events", "b late", messages(&got))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
