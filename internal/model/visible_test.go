package model

import (
	"strings"
	"testing"
	"time"
)

func TestMarkupIsNotTheFirstWord(t *testing.T) {
	for pieces, want := range map[string]time.Duration{ // parted by ¦, and each comes a unit after the last
		"Hi¦ there":                  0,
		"**¦Hi":                      1,
		"<|im_¦start|>¦<br/>¦Hi":     3,
		"<!-- step¦ 1 -->¦&nbsp;¦Hi": 3,
		"<think>Hm¦m</think>¦Hi":     2,
		"```json\n¦{\"a\"}":          1,
		`<div class="a">¦[TOOL_CALLS]¦![a](x)[](y)¦Hi`: 3,
		"<¦3 of them":                  1,
		"<|im_end|>¦<!-- nothing -->¦": -1,
	} {
		var text string
		var arrivals Arrivals
		for i, piece := range strings.Split(pieces, "¦") {
			text += piece
			arrivals.Add(len(text), time.Duration(i))
		}
		if got := arrivals.FirstWord(text, 0); (got == nil) != (want < 0) || got != nil && *got != want {
			t.Errorf("%s: the first word came at %v, want %d", pieces, got, want)
		}
	}
}
