package engine

import (
	"crypto/md5"
	"crypto/sha256"
	"fmt"
	"hash"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// longestText is the longest text that a function makes, in bytes: HANA's limit for NVARCHAR expressions.
const longestText = 8 << 20

func textFunctions() map[string]function {
	mapping := func(do func(string) string) function {
		return total("t", func(a arguments) string { return do(a.text(0)) })
	}
	trimming := func(do func(text, characters string) string) function {
		return total("t t", func(a arguments) string { return do(a.text(0), a.textOr(1, " ")) })
	}
	hashing := func(start func() hash.Hash) function {
		return total("b "+strings.Repeat("b", 500), func(a arguments) []byte {
			sum := start()
			for i := range a.values {
				sum.Write(a.bytes(i))
			}
			return sum.Sum(nil)
		})
	}
	all := map[string]function{
		"UPPER": mapping(strings.ToUpper), "LOWER": mapping(strings.ToLower),
		"TRIM": trimming(strings.Trim), "LTRIM": trimming(strings.TrimLeft), "RTRIM": trimming(strings.TrimRight),
		"LPAD": padding(true), "RPAD": padding(false),
		"HASH_SHA256": hashing(sha256.New), "HASH_MD5": hashing(md5.New),
		"LENGTH": total("t", func(a arguments) int {
			if data := a.bytes(0); data != nil {
				return len(data)
			}
			return textLength(a.text(0))
		}),
		"LEFT": total("ti", func(a arguments) string { return slice(a.text(0), 0, a.integer(1)) }),
		"RIGHT": total("ti", func(a arguments) string {
			return slice(a.text(0), utf8.RuneCountInString(a.text(0))-max(0, a.integer(1)), a.integer(1))
		}),
		"SUBSTRING": total("ti i", func(a arguments) string {
			length := longestText
			if a.has(2) {
				length = a.integer(2)
			}
			return slice(a.text(0), max(a.integer(1), 1)-1, length)
		}),
		"SUBSTR_BEFORE": total("tt", func(a arguments) string {
			if before, _, found := strings.Cut(a.text(0), a.text(1)); found && a.text(1) != "" {
				return before
			} else if found {
				return a.text(0)
			}
			return ""
		}),
		"SUBSTR_AFTER": total("tt", func(a arguments) string {
			_, after, _ := strings.Cut(a.text(0), a.text(1))
			return after
		}),
		"REPLACE": total("ttt", func(a arguments) string {
			if a.text(1) == "" {
				return a.text(0)
			}
			return strings.ReplaceAll(a.text(0), a.text(1), a.text(2))
		}),
		"LOCATE": total("tt", func(a arguments) int {
			if before, _, found := strings.Cut(a.text(0), a.text(1)); found {
				return textLength(before) + 1
			}
			return 0
		}),
		"UNICODE": total("t", func(a arguments) any {
			if first, size := utf8.DecodeRuneInString(a.text(0)); size > 0 {
				return int(first)
			}
			return nil
		}),
		"NCHAR":    total("i", func(a arguments) string { return string(rune(a.integer(0))) }),
		"BINTOHEX": total("b", func(a arguments) string { return a.text(0) }),
		"BINTOSTR": total("b", func(a arguments) string { return string(a.bytes(0)) }),
		"HEXTOBIN": {"t", func(a arguments) (any, error) { return parse(a.text(0), binaryType) }},
		"STRTOBIN": {"tt", func(a arguments) (any, error) {
			if !strings.EqualFold(a.text(1), "UTF-8") {
				return nil, Unsupportedf("the code page %s", quoted(a.text(1)))
			}
			return []byte(a.text(0)), nil
		}},
		"ESCAPE_SINGLE_QUOTES": mapping(strings.NewReplacer("'", "''").Replace),
		"ESCAPE_DOUBLE_QUOTES": mapping(strings.NewReplacer(`"`, `""`).Replace),

		"LIKE_REGEXPR":        matching(func(re *regexp.Regexp, a arguments) any { return re.MatchString(a.text(0)) }),
		"OCCURRENCES_REGEXPR": matching(func(re *regexp.Regexp, a arguments) any { return len(re.FindAllStringIndex(a.text(0), -1)) }),
		"REPLACE_REGEXPR": matching(func(re *regexp.Regexp, a arguments) any {
			return re.ReplaceAllString(a.text(0), groupReferences().Replace(a.text(3)))
		}),
		"SUBSTR_REGEXPR": matching(func(re *regexp.Regexp, a arguments) any {
			if match := re.FindStringSubmatch(a.text(0)); match != nil {
				return match[0]
			}
			return nil
		}),
	}
	for alias, name := range map[string]string{
		"UCASE": "UPPER", "ABAP_UPPER": "UPPER", "LCASE": "LOWER", "ABAP_LOWER": "LOWER", "SUBSTR": "SUBSTRING",
		"INSTR": "LOCATE", "ASCII": "UNICODE", "CHAR": "NCHAR", "SUBSTRING_REGEXPR": "SUBSTR_REGEXPR",
	} {
		all[alias] = all[name]
	}
	return all
}

// slice counts characters from 0, and takes what there is.
func slice(text string, start, length int) string {
	runes := []rune(text)
	runes = runes[max(0, min(start, len(runes))):]
	return string(runes[:max(0, min(length, len(runes)))])
}

// padding also cuts a text that is longer than the length.
func padding(left bool) function {
	return function{"ti t", func(a arguments) (any, error) {
		text, length, filler := a.text(0), a.integer(1), a.textOr(2, " ")
		missing := max(length, 0) - utf8.RuneCountInString(text)
		if length > longestText {
			return nil, fmt.Errorf("a text cannot be padded to %d characters", length)
		}
		if missing <= 0 || filler == "" {
			return slice(text, 0, length), nil
		}
		filler = slice(strings.Repeat(filler, missing/utf8.RuneCountInString(filler)+1), 0, missing)
		if left {
			return filler + text, nil
		}
		return text + filler, nil
	}}
}

// groupReferences turns HANA's \1 in a replacement into Go's.
var groupReferences = sync.OnceValue(func() *strings.Replacer {
	pairs := []string{"$", "$$", `\\`, `\`}
	for group := range 10 {
		pairs = append(pairs, fmt.Sprintf(`\%d`, group), fmt.Sprintf("${%d}", group))
	}
	return strings.NewReplacer(pairs...)
})

var compiledPatterns sync.Map

// matching is a function of a text, a pattern, its flags and a replacement.
func matching(do func(*regexp.Regexp, arguments) any) function {
	return function{"tt tt", func(a arguments) (any, error) {
		pattern := "(?" + a.textOr(2, "") + ":" + a.text(1) + ")"
		compiled, known := compiledPatterns.Load(pattern)
		if !known {
			re, err := regexp.Compile(pattern)
			if err != nil {
				return nil, Unsupportedf("the regular expression %s", quoted(a.text(1)))
			}
			compiled, _ = compiledPatterns.LoadOrStore(pattern, re)
		}
		return do(compiled.(*regexp.Regexp), a), nil
	}}
}
