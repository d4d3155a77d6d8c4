package census

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
)

// traceChoice takes whole traces by the first or the last characters of their ids.
// A random score would differ from shard to shard, and so cut traces apart.
type traceChoice struct {
	// affixes is empty when every trace is taken.
	affixes []string
	// atEnd is for ids that start with a time or a constant. It costs the server a pass over all ids.
	atEnd bool
	share float64
	// firstWord is the length of every id's first word, or 0 if they differ.
	firstWord int
}

// chooseTraces takes about a share of the traces, given the ids of some.
func chooseTraces(ids []string, share float64) traceChoice {
	var firsts, lasts []byte
	firstWord := 0
	for i, id := range ids {
		if length := ascii.Skip(id, 0, ascii.IsAlnum); i == 0 {
			firstWord = length
		} else if length != firstWord {
			firstWord = 0
		}
		id = strings.ToLower(id)
		firsts, lasts = append(firsts, id[0]), append(lasts, id[len(id)-1])
	}
	if share >= 1 || len(ids) == 0 {
		return traceChoice{share: 1, firstWord: firstWord}
	}
	slices.Sort(firsts)
	slices.Sort(lasts)
	alphabet := slices.Compact(lasts)
	choice := traceChoice{affixes: []string{""}, atEnd: !slices.Equal(slices.Compact(firsts), alphabet), share: 1, firstWord: firstWord}
	for range maxAffix {
		keep := min(max(int(math.Ceil(share/choice.share*float64(len(alphabet)))), 1), len(alphabet))
		start := choice.affixes[0]
		choice.affixes, choice.share = nil, choice.share*float64(keep)/float64(len(alphabet))
		for _, c := range alphabet[len(alphabet)-keep:] { // an id of zeros stands for no trace
			if choice.atEnd {
				choice.affixes = append(choice.affixes, string(c)+start)
			} else {
				choice.affixes = append(choice.affixes, start+string(c))
			}
		}
		if keep > 1 || choice.share <= share {
			break
		}
	}
	return choice
}

// clause matches the documents of the chosen traces. Where the id is only inside
// the line it matches any word that could be one, and narrow drops the others.
func (c traceChoice) clause(r read.Reader) dsl.Object {
	field, line := r.Layout.Role(logs.RoleTraceID), r.Layout.Message().Words
	affixes, length := dsl.AnyFolded(c.affixes), 0
	if len(c.affixes) > 0 {
		length = len(c.affixes[0])
	}
	switch path := cmp.Or(field.Whole, field.Words); {
	case path != "" && len(c.affixes) == 0:
		return field.Exists()
	case r.Call.Refusals.Expensive, path != "" && !field.Kind.Textual():
		return dsl.Nothing()
	case path != "" && c.atEnd:
		return dsl.Regexp(path, ".*("+affixes+")", "NONE")
	case path != "":
		return dsl.Regexp(path, "("+affixes+").*", "NONE")
	case line == "" || c.atEnd || c.firstWord < max(minIDWord, length):
		return dsl.Nothing()
	}
	return dsl.Regexp(line, fmt.Sprintf("(%s)[0-9a-z]{%d}", affixes, c.firstWord-length), "NONE")
}

// narrow leaves a sample only the requests of the chosen traces, which alone are whole.
func (c traceChoice) narrow(sample *logs.Sample) {
	if len(c.affixes) == 0 {
		return
	}
	sample.RequestShare *= c.share
	sample.Requests = slices.DeleteFunc(sample.Requests, func(request logs.Request) bool {
		id := strings.ToLower(request.TraceID)
		return !slices.ContainsFunc(c.affixes, func(affix string) bool {
			return c.atEnd && strings.HasSuffix(id, affix) || !c.atEnd && strings.HasPrefix(id, affix)
		})
	})
}

// spanSample is the spans of a census.
type spanSample struct {
	readers []read.Reader
	probes  []*read.Batch
	// ids are those of some traces, and share is how many of them fit the budget.
	ids   []string
	share float64

	choice traceChoice
	mu     sync.Mutex
	spans  []logs.Span
}

// countSpans finds out how many spans there are, and how large.
func (j Job) countSpans(ctx context.Context) (*spanSample, error) {
	m := &spanSample{share: 1}
	if !j.Sample {
		return m, nil
	}
	m.readers, m.probes = j.Spans, make([]*read.Batch, len(j.Spans))
	running, ctx := tasks.WithContext(ctx)
	for i, reader := range j.Spans {
		running.Go(func() (err error) {
			m.probes[i], err = reader.Draw(ctx, read.Request{Query: dsl.Everything(), Size: idSample, Total: true}, 0)
			return err
		})
	}
	if err := running.Wait(); err != nil {
		return nil, err
	}
	load := 0.0
	for _, probe := range m.probes {
		load += float64(probe.Total) / float64(max(j.Budget.forSize(probe.DocBytes()).WholeSpans, 1))
		for _, span := range read.Spans(probe.Docs) {
			m.ids = append(m.ids, span.TraceID)
		}
	}
	if load > 1 {
		m.share = sampledSpans / load
	}
	return m, nil
}

func (m *spanSample) read(ctx context.Context, choice traceChoice) error {
	m.choice = choice
	running, ctx := tasks.WithContext(ctx)
	for i, reader := range m.readers {
		running.Go(func() error {
			query, probe := choice.clause(reader), m.probes[i]
			docs, err := reader.All(ctx, query, int64(float64(probe.Total)*choice.share), probe.DocBytes())
			spans := read.Spans(docs)
			m.mu.Lock()
			defer m.mu.Unlock()
			m.spans = append(m.spans, spans...)
			return err
		})
	}
	err := running.Wait()
	slices.SortFunc(m.spans, func(a, b logs.Span) int { return count.CompareSpans(&a, &b) })
	return err
}
