package trace

import (
	"cmp"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// Typical is the request that a waterfall is compared with.
type Typical struct {
	TraceID string    `json:"traceId"`
	Start   time.Time `json:"start"`
	Ms      float64   `json:"ms"`
	Spans   int       `json:"spans"`
	// Among counts the requests of which it has the median duration.
	Among int `json:"among"`
	// Missing names the first few things that it does and the waterfall's request does not.
	Missing []string `json:"missing,omitempty"`
}

const (
	maxMissing = 3
	// enoughEarlier is the number of earlier requests that make later ones needless.
	enoughEarlier = 5
)

// findTypical takes the request of median duration among those of the same route
// that did not fail. Some tracers give all requests one route, so only those count
// that have most operations in common with this one. Earlier requests are preferred,
// as later ones may share its trouble.
func findTypical(t *Tree, others []logs.Request) (typical *Tree, among int) {
	type candidate struct {
		request  logs.Request
		duration time.Duration
		start    int64
	}
	var places Places
	var builder Builder
	var candidates []candidate
	// lastSeen holds, for each operation of this request, the last other one that had it.
	lastSeen := map[int32]int{}
	for i := range t.Nodes {
		lastSeen[places.OfSpan(t.Nodes[i].Span)] = None
	}
	own, route, most := t.Nodes[t.Root()].Span, t.Route(), 0
	for r, request := range others {
		if len(request.Spans) == 0 || request.Spans[0].TraceID == own.TraceID {
			continue
		}
		other := builder.Build(logs.Request{Spans: request.Spans})
		root, common := &other.Nodes[other.Root()], 0
		if root.Service != own.Service || Failing(root.Span) || other.Route() != route {
			continue
		}
		for i := range other.Nodes {
			place := places.OfSpan(other.Nodes[i].Span)
			if last, shared := lastSeen[place]; shared && last != r {
				lastSeen[place], common = r, common+1
			}
		}
		if common > most {
			most, candidates = common, candidates[:0]
		}
		if common == most {
			candidates = append(candidates, candidate{request, root.Duration, root.Start})
		}
	}
	if earlier := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return c.start >= own.Start }); len(earlier) >= enoughEarlier {
		candidates = earlier
	}
	if len(candidates) == 0 {
		return nil, 0
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.duration, b.duration) })
	return Build(logs.Request{Spans: candidates[(len(candidates)-1)/2].request.Spans}), len(candidates)
}

// compare fills in what the typical request has at the place of each row.
func compare(rows []draft, typical *Tree, among int) *Typical {
	root := &typical.Nodes[typical.Root()]
	result := &Typical{TraceID: root.TraceID, Start: time.Unix(0, root.Start).UTC(), Ms: Millis(root.Duration), Spans: len(typical.Nodes), Among: among}
	type position struct {
		parent        int
		service, name string
	}
	usual := fold(typical, nil, root.Start)
	byPosition := map[position]int{}
	for i, row := range slices.Backward(usual) {
		byPosition[position{row.parent, row.Service, row.Name}] = i
	}
	const unmatched = None - 1
	twins, matched := make([]int, len(rows)), make([]bool, len(usual))
	for i := range rows {
		row, parent := &rows[i], None
		if row.parent != None {
			parent = twins[row.parent]
		}
		twin, found := byPosition[position{parent, row.Service, row.Name}]
		if !found || row.node == None {
			twins[i], row.New = unmatched, row.node != None && parent != unmatched
			continue
		}
		if twins[i], matched[twin], row.UsualMs = twin, true, usual[twin].Ms; usual[twin].Count != row.Count {
			row.UsualCount = usual[twin].Count
		}
	}
	for i, row := range usual {
		if !matched[i] && row.parent != None && matched[row.parent] && len(result.Missing) < maxMissing {
			result.Missing = append(result.Missing, row.Service+" "+row.Name)
		}
	}
	return result
}
