package census

import "github.com/searchops-dev/searchops/opensearch/internal/plan"

// Budget bounds what one operation reads.
type Budget struct {
	plan.Budget
	// Checked events are read for a filter or a value that the server cannot see, where all would be too many.
	Checked int64
	// Whole is the number of documents, at all levels and in both periods, up to which
	// a census reads everything. WholeSpans is the same for spans.
	Whole, WholeSpans int64
	// Bytes lowers all these numbers where documents are large.
	Bytes int64
	// Lines and Requests are about how many documents a logs.Sample has that is not whole.
	// Rounding the rates can add two fifths to Lines, which must still fit one reply.
	Lines, Requests int64
}

// DefaultBudget keeps an operation within a few seconds and the limits of a rest.Call.
var DefaultBudget = Budget{
	Budget:  plan.Budget{Page: 6000, Few: 30_000, Most: 200_000},
	Checked: 50_000, Whole: 40_000, WholeSpans: 100_000, Bytes: 160 << 20, Lines: 6500, Requests: 6000,
}

// forSize lowers the budget for documents of about this many bytes.
func (b Budget) forSize(docBytes int) Budget {
	most := b.Bytes / int64(max(docBytes, 1))
	b.Most, b.WholeSpans = min(b.Most, most), min(b.WholeSpans, most)
	b.Few, b.Checked, b.Whole = min(b.Few, most/2), min(b.Checked, most/2), min(b.Whole, most/2)
	b.Page, b.Lines, b.Requests = min(b.Page, most/10), min(b.Lines, most/10), min(b.Requests, most/10)
	return b
}

const (
	// firstDocs documents show how large those of a layout are, and which fields they have.
	firstDocs = 30
	// usualDocBytes is assumed until then.
	usualDocBytes = 1000
	// maxLevelValues and maxCompared bound the distinct values that are fetched to be judged here.
	maxLevelValues = 200
	maxCompared    = 10_000
	// markSample lines show how levels are written.
	markSample = 500
	// secretSample of the events that the server finds by their text show whether it finds them by a secret.
	secretSample = 100
	// signSample documents show whether stack traces are shipped by the line, and
	// maxStretches bounds the ranges of time in which such lines are joined.
	signSample   = 100
	maxStretches = 40

	// roundSample events are drawn in each round. Past the budget, nomineeSample are
	// drawn once, and up to rareSample of those with a rare word.
	roundSample   = 1000
	nomineeSample = 3000
	rareSample    = 2000
	// fewIDs documents are named one by one in a query that is sent often.
	fewIDs = 9000

	// The ids of idSample spans show how traces can be chosen, by at most maxAffix characters.
	idSample = 300
	maxAffix = 6
	// minIDWord characters tell an id from the other words of a line.
	minIDWord = 8
	// sampledSpans is the share of Budget.WholeSpans that is read once not all spans fit it.
	sampledSpans = 0.3

	// maxBuckets is what one request aims to stay below; the server's default limit is 65,535.
	maxBuckets = 50_000
	// Traffic is first counted for fewServices in fine steps, and only if there
	// are more for maxServices in coarser ones.
	fewServices = 150
	maxServices = 2000

	// A description rests on about insideSample and outsideSample events, and on
	// fewer where all descriptions together would pass maxProfiled.
	insideSample  = 48
	outsideSample = 96
	maxProfiled   = 4000
	examples      = 5
	// tiesPerPattern is how many events are expected to share a pattern's first instant.
	tiesPerPattern = 4
)
