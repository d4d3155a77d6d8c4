package tasks_test

import (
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
