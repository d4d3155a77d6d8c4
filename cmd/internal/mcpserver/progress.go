package mcpserver

import (
	"context"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/searchops-dev/searchops/core/logs"
)

const progressInterval = 200 * time.Millisecond

// relayProgress reports a call's progress to a client that asked for it. The
// protocol wants a number that only grows, so it counts reports, and the
// message has the stage with its own share.
func relayProgress(ctx context.Context, request *mcp.CallToolRequest) (_ context.Context, stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return ctx, func() {}
	}
	reports := 0
	return logs.SampleProgress(ctx, progressInterval, func(progress logs.Progress) {
		message := progress.Stage
		if progress.Total > 0 {
			message += fmt.Sprintf(", %.0f%%", 100*progress.Share())
		}
		reports++
		// A client that is gone cancels the call, so a lost report needs no handling.
		_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: float64(reports), Message: message})
	})
}
