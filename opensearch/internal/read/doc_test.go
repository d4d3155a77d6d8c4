package read

import (
	"slices"
	"testing"

	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
)

func TestDocumentsOfOneTimeAreSortedAsTheyWereSent(t *testing.T) {
	// OpenSearch 3.5 gave these ids to four documents of one bulk request, in this order.
	sent := []string{"GhnU1qIBkHSJ4fj2U8hG", "GxnU1qIBkHSJ4fj2U8hG", "HBnU1qIBkHSJ4fj2U8hG", "HRnU1qIBkHSJ4fj2U8hG"}
	var docs []*Doc
	for i, id := range slices.Backward(sent) {
		docs = append(docs, &Doc{Ref: dsl.Ref{ID: id}, Seq: int64(-i)})
	}
	SortAsWritten(docs)
	for i, doc := range docs {
		if doc.ID != sent[i] {
			t.Errorf("%s is at %d", doc.ID, i)
		}
	}
	if arrival("order-12345678901234") != 0 {
		t.Error("an id of the shipper's own is taken for the server's")
	}
}

func TestAPositionKnowsWhatAListingHasHad(t *testing.T) {
	doc := func(id string, at int64) *Doc { return &Doc{Ref: dsl.Ref{ID: id}, SortedAt: at} }
	position := (*Position)(nil).After([]*Doc{doc("a", 1), doc("b", 2)})
	for d, want := range map[*Doc][2]bool{doc("a", 1): {true, false}, doc("b", 2): {true, true}, doc("tied", 2): {false, false}, doc("c", 3): {false, true}} {
		if got := [2]bool{position.Passed(d, true), position.Passed(d, false)}; got != want {
			t.Errorf("%s has passed: %v", d.ID, got)
		}
	}
}
