package deploy

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

type workflow struct {
	Env  map[string]string
	Jobs map[string]struct {
		Strategy struct{ Matrix struct{ Shard []int } }
		Steps    []step
	}
}

type step struct {
	ID, If, Uses, Run string
	Env               map[string]string
	With              struct{ Name, Pattern, Path string }
}

// A runner stands in for GitHub during one run of a workflow. It runs the shell
// steps as written, and plays checkout and the artifact actions on local folders.
type runner struct {
	*testing.T
	workflow
	origin, artifacts string
}

func newRunner(t *testing.T, origin, file string) *runner {
	r := &runner{T: t, origin: origin, artifacts: t.TempDir()}
	text, err := os.ReadFile("github/workflows/" + file)
	if err == nil {
		err = yaml.Unmarshal(text, &r.workflow)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// job runs a job on a fresh machine, and returns its log and the first exit code that is not 0.
func (r *runner) job(name string, matrix map[string]string) (log string, code int) {
	work, temp := r.TempDir(), r.TempDir()
	values := map[string]string{
		"vars.THINKYEVAL_REPOSITORY": "file://" + abs(r.T, ".."), "vars.THINKYEVAL_REF": "HEAD",
		"vars.THINKYEVAL_WORKSPACE || '.'": "my workspace", "vars.THINKYEVAL_MODEL": "builtin",
		"secrets.OPENAI_API_KEY": "", "runner.temp": temp,
	}
	maps.Copy(values, matrix)
	due := map[string]bool{"": true, "always()": true, "always() && steps.ledger.outcome == 'success'": false}
	for _, s := range r.Jobs[name].Steps {
		runs, known := due[s.If]
		switch {
		case !known:
			r.Fatalf("this test cannot evaluate %q", s.If)
		case !runs || strings.Contains(s.Run, "govulncheck"): // its database is on the internet
		case s.Uses != "":
			r.action(s, work, values)
		default:
			out, exit := shell(r.T, work, r.environment(s, temp, values), "bash", "-ec", s.Run)
			log += out
			if exit != 0 && code == 0 {
				code, due[""] = exit, false
			}
			due["always() && steps."+s.ID+".outcome == 'success'"] = exit == 0
		}
	}
	return log, code
}

func (r *runner) environment(s step, temp string, values map[string]string) []string {
	pathFile := filepath.Join(temp, "path")
	added, _ := os.ReadFile(pathFile) // absent until a step adds to it
	env := []string{
		"CI=true", "GITHUB_RUN_ID=1", "RUNNER_TEMP=" + temp, "GITHUB_PATH=" + pathFile,
		"PATH=" + strings.ReplaceAll(string(added), "\n", ":") + os.Getenv("PATH"),
	}
	for _, scope := range []map[string]string{r.Env, s.Env} {
		for name, value := range scope {
			env = append(env, name+"="+r.expand(value, values))
		}
	}
	return env
}

func (r *runner) action(s step, work string, values map[string]string) {
	action, _, _ := strings.Cut(s.Uses, "@")
	path, artifact := r.expand(s.With.Path, values), filepath.Join(r.artifacts, r.expand(s.With.Name, values))
	switch {
	case action == "actions/setup-go":
	case action == "actions/checkout":
		must(r.T, work, `git clone -q --depth 1 "file://$1" .`, r.origin)
	case action == "actions/upload-artifact": // which drops the right to execute
		must(r.T, work, `[ ! -d "$1" ] || { cp -R "$1" "$2" && find "$2" -type f -exec chmod 644 {} +; }`, path, artifact)
	case action == "actions/download-artifact" && s.With.Pattern != "":
		must(r.T, r.artifacts, `mkdir "$2" && cp -R $1 "$2"`, s.With.Pattern, path)
	case action == "actions/download-artifact":
		must(r.T, work, `cp -R "$1" "$2"`, artifact, path)
	default:
		r.Fatalf("this test cannot play %s", action)
	}
}

var expression = regexp.MustCompile(`\$\{\{ (.*?) }}`)

func (r *runner) expand(text string, values map[string]string) string {
	return expression.ReplaceAllStringFunc(text, func(match string) string {
		value, ok := values[expression.FindStringSubmatch(match)[1]]
		if !ok {
			r.Fatalf("this test has no value for %s", match)
		}
		return value
	})
}
