// Package userfile reads and writes the files that users keep.
package userfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"dspgen/internal/problem"
)

// MaxSize is the size of the largest file that is read.
const MaxSize = 128 << 20

// Read reads a file that the user named. A failure is the user's to mend, and says so.
func Read(path string) ([]byte, error) {
	place := problem.Place(path)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, place.Errorf("%w; check the path", fs.ErrNotExist)
	case err != nil:
		return nil, place.Errorf("cannot be read: %w", errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return nil, place.Errorf("is not a file; name a file")
	case info.Size() > MaxSize:
		return nil, place.Errorf("has %d MiB, and the limit is %d MiB; split it", info.Size()>>20, MaxSize>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, place.Errorf("cannot be read: %w", errors.Unwrap(err))
	}
	return data, nil
}

// Text gives UTF-8 for text that Windows saved with a byte order mark, in UTF-8 or UTF-16.
func Text(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// Write replaces a file in one step, so that a crash leaves the old content or the new. It makes the folder.
func Write(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(dir, ".dspgen-*.tmp")
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if old, err := os.Stat(path); err == nil {
		mode = old.Mode().Perm()
	}
	_, err = temporary.Write(data)
	if err = errors.Join(err, temporary.Chmod(mode), temporary.Close()); err == nil {
		err = os.Rename(temporary.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temporary.Name()))
	}
	return nil
}
