package screen

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/bubbles/spinner"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// Host is what the console needs from the world outside its model.
type Host struct {
	// Send delivers a message from another goroutine.
	Send func(tea.Msg)
	// Timer delivers a message after a pause.
	Timer     func(time.Duration, tea.Msg) tea.Cmd
	Clipboard func(ctx context.Context, text string) error
	Colours   termenv.Profile
	// Local is the zone of the user.
	Local *time.Location
	// Rest is how long the selection stays on a row before more is asked about it.
	Rest time.Duration
}

// Calls runs work away from the model.
type Calls struct {
	Host
	ctx context.Context
	// Pending counts the calls that have yet to answer.
	Pending  int
	commands []tea.Cmd
	// working is held for reading by every call that runs, and for writing at the end.
	working sync.RWMutex
	// beat counts the turns of the spinner.
	beat     int
	spinning bool
}

// Flush hands over the commands that were queued.
func (c *Calls) Flush() tea.Cmd {
	commands := c.commands
	c.commands = nil
	return tea.Batch(commands...)
}

// Quit ends the console.
func (c *Calls) Quit() { c.Queue(tea.Quit) }

// Queue has Bubble Tea run a command after this update.
func (c *Calls) Queue(command tea.Cmd) { c.commands = append(c.commands, command) }

// After runs then on the model once a pause is over.
func (c *Calls) After(pause time.Duration, then func()) { c.Queue(c.Timer(pause, Reply(then))) }

// spin keeps the spinner turning, and progress showing, while a call is pending.
func (c *Calls) spin() {
	if c.spinning || c.Pending == 0 {
		return
	}
	c.spinning = true
	c.After(spinEvery, func() {
		c.beat++
		c.spinning = false
		c.spin()
	})
}

// Activity says what a running request is doing.
func (c *Calls) Activity(r *Request) widget.Line {
	frames := spinner.MiniDot.Frames
	words := []string{"loading"}
	if progress := r.current.progress.Load(); progress != nil {
		words[0] = progress.Stage
		if progress.Total > 0 {
			words = append(words, show.Share(min(progress.Done, progress.Total), progress.Total))
		}
	}
	if waited := time.Since(r.current.started); waited > time.Second {
		words = append(words, waited.Truncate(time.Second).String())
	}
	return line{widget.Accent.Of(frames[c.beat%len(frames)] + " "), widget.Text.Of(doc.OneLine(strings.Join(words, " ")))}
}

func progressBar(r *Request, cells int) line {
	progress := r.current.progress.Load()
	if progress == nil || progress.Total <= 0 {
		return nil
	}
	done := widget.Clamp(int(float64(progress.Done)/float64(progress.Total)*float64(cells)), 0, cells)
	return line{widget.Accent.Of(strings.Repeat("━", done)), widget.Border.Of(strings.Repeat("─", cells-done))}
}

// Finish gives the cancelled calls a moment to end, so that a file being saved is
// whole and the session is idle when it is closed.
func (c *Calls) Finish() {
	ended := make(chan struct{})
	go func() {
		c.working.Lock()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(finishWithin):
	}
}
