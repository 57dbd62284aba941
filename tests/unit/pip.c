/* The parsers of the pip source kind, and its resolver against a search of every combination. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "bundler/source/pip/resolve.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

enum {
    PROJECTS = 5,
    VERSIONS = 3
};

static void published_bounds_are_read_leniently(void **state)
{
    (void)state;
    static const char *const cases[][3] = {/* requirement, a version that meets it, one that does not */
                                           {"pytz (>=2011k)", "2017.2", "2010"},
                                           {"pytz>dev", "2017.2", "0"},
                                           {"python>=3.6.*", "3.6", "3.5.9"}};
    AUTO_ARENA struct arena arena = {0};
    struct pip_requirement requirement;
    struct pip_version version;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_non_null(pip_requirement_parse(&arena, cases[i][0], false, &requirement));
        assert_null(pip_requirement_parse(&arena, cases[i][0], true, &requirement));
        for (int column = 1; column <= 2; column++) {
            assert_true(pip_version_parse(&arena, cases[i][column], &version));
            assert_int_equal(pip_specifier_allows(&requirement.specifier, &version), column == 1);
        }
    }
}

static void file_names_are_split(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        /* file, project, version */
        {"zope.interface-4.4.2.tar.gz", "zope-interface", "4.4.2"},
        {"Foo_2-1.0-3-py3-none-any.whl", "foo-2", "1.0"},
        {"foo-2-1.0-1.zip", "foo-2", "1.0-1"},
        {"torch-1.4.0+cpu-cp36-cp36m-linux_x86_64.whl", "torch", "1.4.0+cpu"},
        {"foo-bar-1.0.tar.gz", "foo", NULL},
        {"foo-1.0.linux-x86_64.tar.gz", "foo", NULL},
        {"foo-1.0-py3.6.egg", "foo", NULL},
        {"foo-1.0-py3-any.whl", "foo", NULL}};
    AUTO_ARENA struct arena arena = {0};
    struct pip_file_name file;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(pip_file_name_parse(&arena, cases[i][0], cases[i][1], &file), cases[i][2] != NULL);
        if (cases[i][2])
            assert_string_equal(file.version.text, cases[i][2]);
    }
}

static void pages_are_read(void **state)
{
    (void)state;
    static const char html[] =
        "<base href='/b/'><A HREF='x%2By.zip#md5=00' data-yanked data-requires-python='&lt;4'>"
        "<!-- <a href=no> --><p><a href=file:///etc/x.zip></a><a href=../z.zip data-core-metadata=true>";
    AUTO_ARENA struct arena arena = {0};
    AUTO_ERROR struct error err = {0};
    pip_links links = {0};
    assert_true(pip_page_parse(&arena, "https://example.org/a/", html, strlen(html), &links, &err));
    assert_int_equal(links.count, 2);
    assert_string_equal(links.items[0].name, "x+y.zip");
    assert_string_equal(links.items[0].hash, "md5=00");
    assert_string_equal(links.items[0].yanked, "");
    assert_string_equal(links.items[0].requires_python, "<4");
    assert_string_equal(links.items[1].url, "https://example.org/z.zip");
    assert_string_equal(links.items[1].metadata, "true");
    assert_null(links.items[1].yanked);
    assert_false(pip_page_parse(&arena, "https://example.org/a/", "{}", 2, &links, &err));
    assert_non_null(strstr(err.text, "no page of a Python package index"));
}

static void source_packages_are_read(void **state)
{
    (void)state;
    static const struct {
        struct pip_source_files files;
        const char *needs, *build_needs; /* "?" for unknown */
    } cases[] = {
        {{.setup_py = "setup(name='x')  # install_requires"}, "", "setuptools|wheel"},
        {{.setup_py = "setup(install_requires=['a', # why\n\"b>1\",], setup_requires='c')"},
         "a|b>1",
         "setuptools|wheel|c"},
        {{.setup_py = "install_requires = ('a',)\nsetup(install_requires=install_requires)"},
         "a",
         "setuptools|wheel"},
        {{.setup_py = "options['install_requires'] = ['a']\n"}, "a", "setuptools|wheel"},
        {{.setup_py = "setup(install_requires=['a'] + more)"}, "?", "setuptools|wheel"},
        {{.setup_py = "install_requires = ['a']\ninstall_requires.append('b')"}, "?", "setuptools|wheel"},
        {{.setup_py = "setup(extras_require={':python_version<\"3.7\"': ['a']})"}, "?", "setuptools|wheel"},
        {{.setup_py = "setup(pbr=True, setup_requires=['pbr'])"}, "?", "setuptools|wheel|pbr"},
        {{.setup_py = "TOOLS = ['a']\nTOOLS += ['b'] if PY2 else ['c']\nsetup(setup_requires=TOOLS)"},
         "",
         "setuptools|wheel|a|c"},
        {{.setup_py = "setup(setup_requires=f())", .egg_info = ""}, "", "?"},
        {{.setup_cfg = "[options]\r\nsetup_requires =\r\n  a; os_name=='nt'\r\n  b # why\r\nzip_safe = 0\r\n",
          .egg_info = ""},
         "",
         "setuptools|wheel|a; os_name=='nt'|b"},
        {{.requires_txt = "a\n\n[x:os_name=='nt']\nb\n[y]\nc\n"},
         "a|b ; extra == \"x\" and (os_name=='nt')|c ; extra == \"y\"",
         "setuptools|wheel"},
        {{.pkg_info = "Metadata-Version: 2.2\n", .setup_py = "install_requires=f()"}, "", "setuptools|wheel"},
        {{.pkg_info = "Metadata-Version: 2.2\nDynamic: requires-dist\n", .setup_py = "install_requires=f()"},
         "?",
         "setuptools|wheel"},
        {{.pkg_info = "Summary: a\r\n  Requires-Dist: no\r\nrequires-dist: a;\r\n "
                      "os_name=='nt'\r\n\r\nRequires-Dist: no"},
         "a; os_name=='nt'",
         "setuptools|wheel"},
        {{.pyproject =
              "a = '''\n[build-system]\nrequires = ['no']'''\nb = [\n['c'],\n]\n[[x]]\nrequires = ['no']\n"
              "[ \"build-system\" ] # ]\nrequires = [\n\"a; os_name==\\\"nt\\\"\", # x\n'b']\nbuild-backend "
              "= 'b'"},
         "",
         "a; os_name==\"nt\"|b"},
        {{.pyproject = "build-system = {backend-path = ['.', 'x'], requires = ['a']}"},
         "",
         "a|setuptools|wheel"},
        {{.pyproject = "build-system.requires = ['a']\n[tool.poetry.dependencies]\nb = '1'"},
         "?",
         "a|setuptools|wheel"},
    };
    AUTO_ARENA struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct pip_metadata read = pip_metadata_of_source(&arena, &cases[i].files,
                                                          &(struct pip_version){.parts = {3, 6}, .count = 2});
        assert_string_equal(read.needs_unknown ? "?" : strings_join(&arena, &read.needs, "|"),
                            cases[i].needs);
        assert_string_equal(read.build_needs_unsure ? "?" : strings_join(&arena, &read.build_needs, "|"),
                            cases[i].build_needs);
    }
}

/* What the target needs where the metadata lists `a` and `authors`. A doubt starts with "?". */
static const char *needs_on(struct arena *arena, const char *python, const char *setup_py)
{
    struct pip_version version;
    assert_true(pip_version_parse(arena, python, &version));
    const struct pip_source_files files = {.requires_txt = "a\nauthors", .setup_py = setup_py};
    struct pip_metadata read = pip_metadata_of_source(arena, &files, &version);
    return read.needs_unknown ? arena_format(arena, "?%s", strings_join(arena, &read.doubtful, " "))
                              : strings_join(arena, &read.needs, " ");
}

static void conditions_are_judged_for_the_target(void **state)
{
    (void)state;
    /* A test, and whether it holds on 2.7 and on 3.6: y, n or ?. */
    static const char *const cases[][2] = {
        {"sys.version_info < (3, 4)", "yn"},
        {"sys.version_info > (3, 6)", "ny"},
        {"sys.version_info[:2] > (3, 6)", "nn"},
        {"sys.version_info[:2] <= (2, 7)", "yn"},
        {"sys.version_info < (3, 6, 5)", "y?"},
        {"sys.version_info < (3, 10)", "yy"},
        {"sys.version_info[0] == 2 and sys.version_info[1] < 7", "nn"},
        {"not sys.version_info.major >= 3", "yn"},
        {"(3,) <= sys.version_info < (3, 7)", "ny"},
        {"sys.hexversion < 0x03000000", "yn"},
        {"sys.version < '3'", "yn"},
        {"sys.version[:3] != '2.7'", "ny"},
        {"sys.version.startswith('2.')", "yn"},
        {"OLD", "yn"},
        {"not (OLD or six.PY3)", "nn"},
        {"version == (2, 7)", "yn"},
        {"version[0] == 2", "??"},
        {"major == 2", "??"},
        {"is_old()", "??"},
        {"sys.version_info[:2] in [(2, 7)]", "??"},
        {"sys.platform == 'win32' or os.name == 'nt'", "nn"},
        {"'linux' in sys.platform", "yy"},
        {"'linux' not in sys.platform", "nn"},
        {"platform.machine() == 'x'", "??"},
        {"OLD and 'x' in sys.argv", "?n"},
        {"'test' in sys.argv", "nn"},
    };
    AUTO_ARENA struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases) * 2; i++) {
        const char *script =
            arena_format(&arena,
                         "version = sys.version_info[:2]\nOLD = version < (3, 0)\nmajor, minor = version\n"
                         "def is_old():\n  return OLD\nr = read('list')\nif %s:\n  "
                         "r.append('b')\nsetup(install_requires=r)",
                         cases[i / 2][0]);
        char holds = cases[i / 2][1][i % 2];
        const char *needs = needs_on(&arena, i % 2 ? "3.6" : "2.7", script);
        if (!text_equal(needs, holds == 'y' ? "a authors b" : holds == 'n' ? "a authors" : "?b"))
            fail_msg("%s gives \"%s\" on Python %d", cases[i / 2][0], needs, i % 2 ? 3 : 2);
    }
}

static void setup_py_is_followed_to_the_targets_needs(void **state)
{
    (void)state;
    /* A script, and the needs on 2.7 and on 3.6. */
    static const char *const cases[][3] = {
        {"setup(install_requires=['a'] + (['b>1'] if PY2 else []), x=['c'])", "a authors b>1", "a authors"},
        {"setup(install_requires=PY2 and ['b'] or ['c'])", "a authors b", "a authors c"},
        {"if PY2: k['install_requires'] += ['b']; x = ['c']\r\nsetup(**k)", "a authors b", "a authors"},
        {"if PY2:\n\tk.setdefault('install_requires', []).extend(('b', 'c'))", "a authors b c", "a authors"},
        {"if PY2:\n k.update({'install_requires': ['b'], 'x': ['c']})", "a authors b", "a authors"},
        {"old = ['b']\ndef f():\n r = ['a']\n if PY2:\n  r = r + \\\nold\n return "
         "r\nsetup(install_requires=f())",
         "a authors a b", "authors a"},
        {"r = ['a']\nif PY3:\n r.append('authors')\nelif x:\n pass\nelse:\n "
         "r.append('b')\nsetup(install_requires=r)",
         "a b", "a authors authors"},
        {"r = read()\nif PY3:\n r.append('authors')\nsetup(install_requires=r)", "a authors",
         "a authors authors"},
        {"r = read()\nr.append('authors>2' if PY3 else 'authors<2')\nsetup(install_requires=r)",
         "a authors<2", "a authors>2"},
        {"try:\n import enum\nexcept ImportError:\n install_requires.append('enum34')", "a authors enum34",
         "a authors"},
        {"try:\n import other\nexcept:\n install_requires += ['b', 'a']", "?b", "?b"},
        {"if PY2:\n install_requires += open('old.txt').readlines()", "?", "a authors"},
        {"if PY2:\n install_requires.append('b==' + v)", "?", "a authors"},
        {"if PY2:\n sys.exit('old')\nelse:\n setup(install_requires=read('list'))", "a authors", "a authors"},
        {"if PY2:\n tests_require = ['b']\nsetup(install_requires=read('list'))", "a authors", "a authors"},
    };
    AUTO_ARENA struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(needs_on(&arena, "2.7", cases[i][0]), cases[i][1]);
        assert_string_equal(needs_on(&arena, "3.6", cases[i][0]), cases[i][2]);
    }
}

static struct pip_requirement requirement_of(struct arena *arena, const char *text)
{
    struct pip_requirement requirement;
    assert_null(pip_requirement_parse(arena, text, false, &requirement));
    return requirement;
}

static void start_catalog(struct arena *arena, struct pip_catalog *catalog)
{
    AUTO_ERROR struct error err = {0};
    struct value *spec = value_new_map(arena);
    value_set_text(arena, spec, "python", "3.6.2");
    *catalog = (struct pip_catalog){.arena = arena, .settings = spec};
    assert_true(pip_target_make(arena, spec, NULL, &catalog->target, &err));
}

/* Add the newest first. */
static struct pip_release *add_release(struct pip_catalog *catalog, int project, int version)
{
    struct arena *arena = catalog->arena;
    struct pip_release *release = arena_alloc(arena, 1, sizeof(*release));
    release->project = pip_catalog_project(catalog, arena_format(arena, "p%d", project));
    release->is_read = release->project->is_listed = true;
    assert_true(pip_version_parse(arena, arena_format(arena, "%d", version), &release->file.version));
    vector_push(arena, &release->project->releases, release);
    return release;
}

static struct pip_requirement random_requirement(struct arena *arena, unsigned *seed, bool of_extra)
{
    static const char *const ranges[] = {"", "", ">1", "<3", "==1", "==2", "==3", "!=2"};
    int project = rand_r(seed) % PROJECTS, extra = rand_r(seed) % 3 == 0;
    return requirement_of(arena, arena_format(arena, "p%d%s%s%s", project, extra ? "[x]" : "",
                                              ranges[rand_r(seed) % COUNT_OF(ranges)],
                                              of_extra ? ";extra=='x'" : ""));
}

/* Whether `set` meets the requirements and all that follows. `reached` gains 1 for a project, 2 for its
 * extra. */
static bool meets(struct pip_release *const *set, const pip_requirements *requirements, bool of_extra,
                  int *reached)
{
    FOR_EACH (requirement, requirements) {
        if ((requirement->marker != NULL) != of_extra)
            continue;
        int project = requirement->name[1] - '0',
            news = (requirement->extras.count ? 3 : 1) & ~reached[project];
        reached[project] |= news;
        if (!set[project] || !pip_specifier_allows(&requirement->specifier, &set[project]->file.version) ||
            (news & 1 && !meets(set, &set[project]->needs, false, reached)) ||
            (news & 2 && !meets(set, &set[project]->needs, true, reached)))
            return false;
    }
    return true;
}

static bool any_set_meets(const struct pip_catalog *catalog, const pip_requirements *wanted,
                          struct pip_release **set, int project)
{
    if (project == PROJECTS)
        return meets(set, wanted, false, (int[PROJECTS]){0});
    FOR_EACH (release, &catalog->projects.items[project]->releases) {
        set[project] = *release;
        if (any_set_meets(catalog, wanted, set, project + 1))
            return true;
    }
    return false;
}

static bool check_random_case(unsigned seed)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_ERROR struct error err = {0};
    struct pip_catalog catalog;
    struct pip_question question = {.asker = "the test"};
    start_catalog(&arena, &catalog);
    for (int i = 0; i < PROJECTS * VERSIONS; i++) {
        struct pip_release *release = add_release(&catalog, i / VERSIONS, VERSIONS - i % VERSIONS);
        for (int count = rand_r(&seed) % 5; count > 0; count--)
            vector_push(&arena, &release->needs, random_requirement(&arena, &seed, count % 2 == 0));
    }
    for (int i = 0; i < 2; i++)
        vector_push(&arena, &question.wanted, random_requirement(&arena, &seed, false));

    pip_releases chosen = {0};
    struct pip_release *set[PROJECTS] = {0};
    int reached[PROJECTS] = {0};
    bool solved = pip_resolve(&catalog, &question, &chosen, &err);
    assert_int_equal(solved,
                     any_set_meets(&catalog, &question.wanted, (struct pip_release *[PROJECTS]){0}, 0));
    FOR_EACH (release, &chosen)
        set[(*release)->project->number] = *release;
    assert_true(solved ? meets(set, &question.wanted, false, reached) : strstr(err.text, " needs p") != NULL);
    for (int i = 0; i < PROJECTS; i++)
        assert_int_equal(set[i] != NULL, reached[i] != 0);
    return solved;
}

static void the_resolver_finds_a_set_whenever_there_is_one(void **state)
{
    (void)state;
    unsigned solved = 0;
    for (unsigned seed = 1; seed <= 3000; seed++)
        solved += check_random_case(seed);
    assert_in_range(solved, 300, 2700);
}

/* Twelve projects want one each of eleven places, which takes any search an age to refute. */
static void the_resolver_bounds_its_work(void **state)
{
    (void)state;
    AUTO_ARENA struct arena arena = {0};
    AUTO_ERROR struct error err = {0};
    struct pip_catalog catalog;
    struct pip_question question = {.asker = "the test"};
    start_catalog(&arena, &catalog);
    for (int project = 0; project < 12; project++) {
        vector_push(&arena, &question.wanted, requirement_of(&arena, arena_format(&arena, "p%d", project)));
        for (int place = 11; place > 0; place--) {
            struct pip_release *release = add_release(&catalog, project, place);
            for (int other = project + 1; other < 12; other++)
                vector_push(&arena, &release->needs,
                            requirement_of(&arena, arena_format(&arena, "p%d!=%d", other, place)));
        }
    }
    assert_false(pip_resolve(&catalog, &question, &(pip_releases){0}, &err));
    assert_non_null(strstr(err.text, "passed its limit of work"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conditions_are_judged_for_the_target),
        cmocka_unit_test(setup_py_is_followed_to_the_targets_needs),
        cmocka_unit_test(published_bounds_are_read_leniently),
        cmocka_unit_test(file_names_are_split),
        cmocka_unit_test(pages_are_read),
        cmocka_unit_test(source_packages_are_read),
        cmocka_unit_test(the_resolver_finds_a_set_whenever_there_is_one),
        cmocka_unit_test(the_resolver_bounds_its_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
