// Package privatefile writes files that only their owner can read, safely
// against crashes and against other processes.
package privatefile

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockWait = 10 * time.Second
	lockPoll = 2 * time.Millisecond
)

// Lock makes the folder of path, and holds off everyone else who locks the
// same path until unlock is called.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	wait, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(path+".lock", flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(wait, lockPoll); err != nil {
		if ctx.Err() == nil && wait.Err() != nil {
			return nil, errors.New("another process keeps it locked")
		}
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// Update replaces a file with what change makes of its content, which is nil
// when there is no file yet. No update is lost, and a reader sees either the
// old content or the new. An error from change is returned as it is.
func Update(ctx context.Context, path string, change func(old []byte) ([]byte, error)) error {
	unlock, err := Lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	content, err := change(old)
	if err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := write(temp, content); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

func write(file *os.File, content []byte) error {
	_, err := file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}
