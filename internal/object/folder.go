package object

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/pretty"

	"dspgen/internal/parallel"
	"dspgen/internal/problem"
	"dspgen/internal/userfile"
)

const maxFileStem = 240

var (
	unsafeInFileName = regexp.MustCompile(`[\x00-\x1f\x7f<>:"/\\|?*%]|^\.`)
	windowsDevice    = regexp.MustCompile(`(?i)^(CON|PRN|AUX|NUL|CON(IN|OUT)\$|(COM|LPT)[\d¹²³]) *(\.|$)`)
)

// FileStem is a name as a file is called on every system. What could leave the folder,
// or is a device on Windows, is written as %XX; the real name is inside the file.
func FileStem(name string) string {
	escape := func(char string) string { return fmt.Sprintf("%%%02X", char[0]) }
	stem := unsafeInFileName.ReplaceAllStringFunc(name, escape)
	if windowsDevice.MatchString(stem) {
		return escape(stem) + stem[1:]
	}
	return stem
}

// File is where a folder keeps an object: DIR/<type>/<NAME>.json.
func File(dir string, t Type, name string) string {
	return filepath.Join(dir, string(t), FileStem(name)+".json")
}

// Read reads an export file, or every .json file below a folder. Hidden files and folders are passed over.
func Read(path string) ([]Object, error) {
	files, err := Files(path)
	if err != nil {
		return nil, err
	}
	parsed := parallel.All(files, ReadFile)
	var problems problem.List
	var objects []Object
	type origin struct {
		file string
		json []byte
	}
	seen := map[string]origin{}
	for i, file := range files {
		problems.Add(parsed[i].Err)
		for _, o := range parsed[i].Value {
			if first, repeated := seen[o.Name]; !repeated {
				seen[o.Name] = origin{file, o.JSON}
				objects = append(objects, o)
			} else if !bytes.Equal(pretty.Ugly(first.json), pretty.Ugly(o.JSON)) {
				problems.Add(problem.Place(file).Errorf("defines %s differently from %s; keep one of the two", o.Name, first.file))
			}
		}
	}
	return objects, problems.Err()
}

// ReadFile reads the objects of one file.
func ReadFile(file string) ([]Object, error) {
	data, err := userfile.Read(file)
	if err != nil {
		return nil, err
	}
	objects, err := Parse(data)
	return objects, problem.At(problem.Place(file), err)
}

// Files lists the .json files that Read reads.
func Files(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // reading it words the failure
	}
	var files []string
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return problem.Place(path).Errorf("cannot be read: %w", err)
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && strings.EqualFold(filepath.Ext(name), ".json"):
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	return files, err
}

// Write saves objects in the folder layout. It writes nothing where one would, on Windows or macOS,
// take the file of another, or one that is in the folder already.
func Write(dir string, objects []Object) error {
	var problems problem.List
	names := map[string]string{}
	present, _ := fs.Glob(os.DirFS(dir), "*/*.json")
	for _, file := range present {
		names[strings.ToUpper(file)] = file
	}
	for _, o := range objects {
		file := filepath.ToSlash(File("", o.Type, o.Name))
		if other, taken := names[strings.ToUpper(file)]; taken && other != file {
			problems.Add(problem.Place(dir).Errorf("%s and %s differ only in letter case, and are one file on Windows and macOS; rename or remove one", other, file))
		}
		if len(FileStem(o.Name)) > maxFileStem {
			problems.Add(problem.New("the name %.40s... is too long for a file; shorten it", o.Name))
		}
		names[strings.ToUpper(file)] = file
	}
	if len(problems) > 0 {
		return problems.Err()
	}
	return parallel.Each(2*parallel.Cores(), objects, func(o Object) error { return userfile.Write(File(dir, o.Type, o.Name), o.Pretty()) })
}
