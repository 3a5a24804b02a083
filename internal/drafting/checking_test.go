package drafting

import "testing"

func TestLeansOn(t *testing.T) {
	move := &tool{ownName: "move_file", Description: "Move or rename files and directories. Fails if the destination exists."}
	for text, want := range map[string]bool{
		"use MOVE_FILE on a.txt":                          true,
		"I'd like to move or rename a file called a.txt":  true,
		"Directory destination: rename":                   true,
		"rename notes.txt to ideas.txt":                   false,
		"that file belongs in the archive directory, pal": false,
		"": false,
	} {
		if echoes(text, move) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestALabelConfirmsOnlyTheOneRightTool(t *testing.T) {
	a := &tool{Name: "a"}
	for _, c := range []struct {
		slot      slot
		label     label
		confirmed bool
	}{
		{slot{want: a}, label{Tools: []string{"a"}}, true},
		{slot{want: a}, label{Tools: []string{"b"}}, false},
		{slot{want: a}, label{Tools: []string{"a", "b"}}, false},
		{slot{want: a}, label{Tools: []string{"a"}, MustAskBack: true}, false},
		{slot{want: a}, label{}, false},
		{slot{mustNot: true}, label{}, true},
		{slot{mustNot: true}, label{Tools: []string{"a"}}, false},
	} {
		if got := c.label.objection(c.slot); (got == "") != c.confirmed {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
