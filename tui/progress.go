package tui

import (
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/spinner"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/tui/widget"
)

// spin keeps the spinner turning, and progress showing, while a call is pending.
func (a *app) spin() {
	if a.chrome.spinning || a.pending == 0 {
		return
	}
	a.chrome.spinning = true
	a.after(spinEvery, func() {
		a.chrome.beat++
		a.chrome.spinning = false
		a.spin()
	})
}

// activity says what a running request is doing.
func (a *app) activity(r *request) line {
	frames := spinner.MiniDot.Frames
	words := []string{"loading"}
	if progress := r.current.progress.Load(); progress != nil {
		words[0] = progress.Stage
		if progress.Total > 0 {
			words = append(words, share(min(progress.Done, progress.Total), progress.Total))
		}
	}
	if waited := time.Since(r.current.started); waited > time.Second {
		words = append(words, waited.Truncate(time.Second).String())
	}
	return line{widget.Accent.Of(frames[a.chrome.beat%len(frames)] + " "), widget.Text.Of(doc.OneLine(strings.Join(words, " ")))}
}

func progressBar(r *request, cells int) line {
	progress := r.current.progress.Load()
	if progress == nil || progress.Total <= 0 {
		return nil
	}
	done := widget.Clamp(int(float64(progress.Done)/float64(progress.Total)*float64(cells)), 0, cells)
	return line{widget.Accent.Of(strings.Repeat("━", done)), widget.Border.Of(strings.Repeat("─", cells-done))}
}
