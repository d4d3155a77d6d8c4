package dsl

import (
	"strconv"
	"testing"
)

func TestNoListOfIDsIsLongerThanElasticsearchTakes(t *testing.T) {
	refs := make([]Ref, MaxHits+1)
	for i := range refs {
		refs[i] = Ref{"logs", strconv.Itoa(i)}
	}
	named := 0
	for _, clause := range Documents(refs)["bool"].(Object)["should"].([]Object) {
		ids := clause["bool"].(Object)["filter"].([]Object)[1]["ids"].(Object)["values"].([]string)
		if named += len(ids); len(ids) > MaxHits {
			t.Errorf("a list has %d ids", len(ids))
		}
	}
	if named != len(refs) {
		t.Errorf("%d ids are named", named)
	}
}
