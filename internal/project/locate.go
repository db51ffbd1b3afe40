package project

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"dspgen/internal/userfile"
)

// At tells a project from exports, for a path that may be either, and gives the project's file.
func At(path string) (file string, isProject bool) {
	inFolder := filepath.Join(path, DefaultFile)
	if _, err := os.Stat(inFolder); err == nil {
		return inFolder, true
	}
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".json" {
		return path, extension == ".yaml" || extension == ".yml"
	}
	// An export's version is an object. What cannot be read is reported by whoever reads it next.
	data, _ := userfile.Read(path)
	text, _ := userfile.Text(data)
	return path, gjson.GetBytes(text, "version").Type == gjson.Number
}
