package rest

import "testing"

func TestThePartsOfAnIndexByCluster(t *testing.T) {
	const index = "logs-*,eu:logs-*,eu:-logs-old,us:logs-*"
	if err := CheckIndex(index); err != nil || Local(index) != "logs-*" {
		t.Errorf("the local part is %q: %v", Local(index), err)
	}
	// Nothing is known of us, which must still be asked so that its absence is reported.
	if got := Towards(index, []string{"eu:logs-1"}, []string{"logs-1", "eu:logs-1"}); got != "eu:logs-*,eu:-logs-old,us:logs-*" {
		t.Errorf("got %q", got)
	}
}
