package tui

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/atotto/clipboard"
	"github.com/charmbracelet/x/ansi"
)

const copyDeadline = 2 * time.Second

// copyThrough returns a clipboard that works over SSH: the terminal is sent the
// text (OSC 52). As a terminal never says whether it took it, the tools of the
// machine get it too where they can reach the user.
func copyThrough(terminal io.Writer) func(context.Context, string) error {
	return func(ctx context.Context, text string) error {
		// One write, so that it cannot fall inside a frame.
		if _, err := io.WriteString(terminal, ansi.SetSystemClipboard(text)); err != nil {
			return err
		}
		if os.Getenv("TMUX") != "" {
			// By default tmux drops the sequence from a program, and sends it for its own buffers.
			ctx, cancel := context.WithTimeout(ctx, copyDeadline)
			defer cancel()
			load := exec.CommandContext(ctx, "tmux", "load-buffer", "-w", "-")
			load.Stdin = strings.NewReader(text)
			_ = load.Run()
		}
		if os.Getenv("SSH_CONNECTION") == "" {
			_ = clipboard.WriteAll(text)
		}
		return nil
	}
}
