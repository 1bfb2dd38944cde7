"""Objects of real libraries, used once so that their caches are full. Each case is (object, use).

As a script: `dump` stores the cases, and `load` prints, as JSON, those whose copies answer otherwise.
"""

import json
import pickle
import sys
from pathlib import Path

import jpype
from jpype import JClass as J

import cloudpickle_jx as jx

JARS = (
    *("gson", "jsoup", "jgrapht-core", "jheaps", "guava", "snakeyaml", "commons-csv", "commons-math3"),
    *("jackson-databind", "jackson-core", "jackson-annotations"),
    # Debian has no name for this jar in /usr/share/java that outlasts an update.
    "../maven-repo/org/apache/lucene/lucene-core/8.x/lucene-core-8.x",
)


def gson():
    tool = J("com.google.gson.GsonBuilder")().setPrettyPrinting().create()
    return tool, lambda it: it.toJson(J("java.util.ArrayList")(["a"]))


def jsoup():
    page = J("org.jsoup.Jsoup").parse("<p class=a>one &eacute;<b>two</b></p><ul></ul>")
    return page, lambda it: (it.selectFirst("ul").appendElement("li").siblingIndex(), str(it.outerHtml()))


def lucene_analyzer():
    def use(analyzer):
        stream = analyzer.tokenStream("field", "The Quick fox")
        term = stream.addAttribute(J("org.apache.lucene.analysis.tokenattributes.CharTermAttribute"))
        stream.reset()
        terms = [str(term.toString()) for _ in iter(stream.incrementToken, False)]
        stream.close()
        return terms

    return J("org.apache.lucene.analysis.standard.StandardAnalyzer")(), use


def jackson():
    def use(mapper):
        point = mapper.readValue('{"beginIndex": 1, "endIndex": 2}', J("java.util.TreeMap").class_)
        return mapper.writeValueAsString(J("java.util.ArrayList")([point, J("java.text.ParsePosition")(3)]))

    return J("com.fasterxml.jackson.databind.ObjectMapper")(), use


def snakeyaml():
    return J("org.yaml.snakeyaml.Yaml")(), lambda it: it.dump(it.load("a: [1, 2.5, null]"))


def jgrapht_walk():
    graph = J("org.jgrapht.graph.SimpleGraph")(J("org.jgrapht.graph.DefaultEdge"))
    for vertex in "abcde":
        graph.addVertex(vertex)
    graph.addEdge("a", "d")
    return J("org.jgrapht.traverse.BreadthFirstIterator")(graph), lambda it: it.next()


def csv_parser():
    reader = J("java.io.StringReader")("a,b\n1,2\n3,4\n5,6\n")
    return J("org.apache.commons.csv.CSVFormat").DEFAULT.parse(reader).iterator(), lambda it: it.next().get(1)


def guava_interner():
    kept = J("java.util.ArrayList")(["a"])
    interner = J("com.google.common.collect.Interners").newWeakInterner()
    interner.intern(kept)
    return (
        interner,
        kept,
    ), lambda it: it[0].intern(J("java.util.ArrayList")(["a"])).add("b") and it[1].remove("b")


def guava_split():
    return J("com.google.common.base.Splitter").onPattern(", *").split(
        "a, b,c"
    ).iterator(), lambda it: it.next()


def math_distribution():
    generator = J("org.apache.commons.math3.random.Well19937c")(1)
    return J("org.apache.commons.math3.distribution.GammaDistribution")(
        generator, 2, 3
    ), lambda it: it.sample()


CASES = (
    *(gson, jsoup, lucene_analyzer, jackson, snakeyaml, jgrapht_walk, csv_parser),
    *(guava_interner, guava_split, math_distribution),
)


def dump(*jars):
    jpype.startJVM(classpath=list(jars))
    stored = {}
    for case in CASES:
        obj, use = case()
        use(obj)
        stored[case.__name__] = jx.dumps((obj, use)), str(use(obj))
    Path("libraries.pkl").write_bytes(pickle.dumps(stored))


def load():
    faults = {}
    for name, (data, expected) in pickle.loads(Path("libraries.pkl").read_bytes()).items():
        obj, use = pickle.loads(data)
        if (found := str(use(obj))) != expected:
            faults[name] = f"{found} for {expected}"
    print(json.dumps(faults))


if __name__ == "__main__":
    {"dump": dump, "load": load}[sys.argv[1]](*sys.argv[2:])
