package tasks_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/tasks"
)

func TestAPanicFailsTheGroupAndStopsTheOtherTasks(t *testing.T) {
	group, ctx := tasks.WithContext(t.Context())
	group.Go(func() error {
		<-ctx.Done()
		return ctx.Err()
	})
	group.Go(func() error { panic("boom") })
	if err := group.Wait(); !fault.Is(err, fault.Internal) || !strings.Contains(err.Error(), "boom") {
		t.Errorf("got %v", err)
	}
}

func TestEachVisitsEveryItemOnce(t *testing.T) {
	for _, length := range []int{0, 1, 63, 64, 65, 1000} {
		visits := make([]int, length)
		tasks.Each(make([]struct{}, length), func(i int, _ struct{}) { visits[i]++ })
		if !slices.Equal(visits, slices.Repeat([]int{1}, length)) {
			t.Errorf("%d items: %v", length, visits)
		}
	}
}

func TestAPanicInEachReachesTheCaller(t *testing.T) {
	err := tasks.Run(func() error {
		tasks.Each(make([]int, 1000), func(int, int) { panic("boom") })
		return nil
	})
	if !fault.Is(err, fault.Internal) || err.Error() != fault.FromPanic("boom").Error() {
		t.Errorf("got %v", err)
	}
}
