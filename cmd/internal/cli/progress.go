package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
)

const (
	progressInterval = 200 * time.Millisecond
	progressCells    = 24
	clearLine        = "\r" + ansi.EraseLineRight
)

// showProgress draws a bar on standard error, if that is a terminal, while a
// call takes long. Stop removes it.
func (a *app) showProgress(ctx context.Context) (_ context.Context, stop func()) {
	terminal := terminalOf(a.Stderr)
	if terminal.Width == 0 || os.Getenv("TERM") == "dumb" {
		return ctx, func() {}
	}
	drawn := false
	ctx, stopSampling := logs.SampleProgress(ctx, progressInterval, func(progress logs.Progress) {
		drawn = true
		fmt.Fprint(a.Stderr, clearLine, ansi.Truncate(progressLine(progress), terminal.Width-1, ""))
	})
	return ctx, func() {
		stopSampling()
		if drawn {
			fmt.Fprint(a.Stderr, clearLine)
			drawn = false
		}
	}
}

func progressLine(progress logs.Progress) string {
	stage := doc.OneLine(progress.Stage)
	if progress.Total == 0 {
		return stage + "…"
	}
	filled := int(progress.Share() * progressCells)
	return fmt.Sprintf("%s%s %3.0f%% %s", strings.Repeat("█", filled), strings.Repeat("░", progressCells-filled), 100*progress.Share(), stage)
}
