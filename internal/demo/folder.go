package demo

import (
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"dspgen/internal/problem"
)

//go:embed space
var embedded embed.FS

const (
	defaultDir = "dspgen-demo"
	// sealFile has a digest of the folder as the demo left it. Only such a folder is ever replaced.
	sealFile = ".dspgen-demo"
)

// unpack writes the space into a folder that holds nothing of the user's.
func unpack(dir string) (string, error) {
	if dir == "" {
		dir = defaultDir
		for n := 2; !isFree(dir); n++ {
			if dir = fmt.Sprintf("%s-%d", defaultDir, n); n > 100 {
				break
			}
		}
	}
	if !isFree(dir) {
		return "", problem.Place(dir).Errorf("has files that the demo did not write, or that have changed since; name a new or empty folder")
	}
	entries, _ := os.ReadDir(dir) // a missing folder has nothing to clear
	for _, entry := range entries {
		if err := os.RemoveAll(filepath.Join(dir, entry.Name())); err != nil {
			return "", err
		}
	}
	space, err := fs.Sub(embedded, "space")
	if err == nil {
		err = os.CopyFS(dir, space)
	}
	if err != nil {
		return "", problem.Place(dir).Errorf("cannot be written: %w; name another folder", err)
	}
	return dir, nil
}

func isFree(dir string) bool {
	entries, err := os.ReadDir(dir)
	if len(entries) == 0 {
		return err == nil || errors.Is(err, fs.ErrNotExist)
	}
	sealed, err := os.ReadFile(filepath.Join(dir, sealFile))
	if err != nil {
		return false
	}
	now, err := digest(dir)
	return err == nil && string(sealed) == now
}

func seal(dir string) error {
	now, err := digest(dir)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, sealFile), []byte(now), 0o644)
}

// digest leaves out the sandbox's state, which holds nothing but what the other files give.
func digest(dir string) (string, error) {
	sum, folder := sha256.New(), os.DirFS(dir)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == sealFile:
			return err
		case entry.IsDir() && name == ".sandbox":
			return fs.SkipDir
		}
		var content []byte
		if entry.Type().IsRegular() {
			content, err = fs.ReadFile(folder, name)
		}
		fmt.Fprintf(sum, "%q %x\n", name, sha256.Sum256(content))
		return err
	})
	return fmt.Sprintf("%x\n", sum.Sum(nil)), err
}
