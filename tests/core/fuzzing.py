"""Damages sound files at random. A longer run than the tests': python -m tests.core.fuzzing 20000"""

import io
import random
import re
import sys
import warnings
import zipfile
from collections import Counter
from functools import cache

import numpy as np

from permlearn_core import InputError, permutations, spectral
from permlearn_core.tables import Question
from tests.core.tables.saved import workbook

SPLINTERS = [
    *(bytes([byte]) for byte in b"\n\r\t ,;:|\"'{}[]#>-./%0\0\xff"),
    *b"999999999999 1e999 1e308 -1e308 nan inf -1 0.5 1,234 1/0 NA Total sep=; null true [] {}".split(),
    *b"31/02/2026 01/02/03 0001-01-01 9999-12-31T23:59-23:00 25:61 XFD1048576 \xc2\xb2 \xd9\xa3".split(),
    b"9" * 5000,
    b"[" * 3000,
]


@cache
def targets():
    """Each reader, with sound files for it."""
    arrays = io.BytesIO(), io.BytesIO()
    np.save(arrays[0], np.full((2, 2, 2), 0.5))
    np.save(arrays[1], np.eye(2))
    cells = "".join(f"{t}/01/2026,{i},{j},{t % 3},4\n" for t in (13, 14) for i in "AB" for j in "12")
    return {
        "rankings": (
            permutations.read_rankings,
            [
                b"first,second,third\nA,B,C\nB,A,C\nC,A,",
                b"Title\n\nTimestamp;A;B;C\n2026-01-02 09:00;1;2;3\n2026-01-01 10:00;2;;1\n",
                b"date,item,score\n13/01/2026,A,1.5\n13/01/2026,B,2\n3 Feb 2026,B,1\n3 Feb 2026,A,7\n",
                b"id,order\n1,A;B;C\n2,B;A;C\n",
                b"count,1st,2nd\n2,A,B\n1,B,A\n",
                b"y,gp,first name,last name,grid,pos,pts\n"
                b"1,x,A,K,2,1,9\n1,x,A,L,1,2,6\n2,x,A,L,2,1,9\n2,x,A,K,1,0,0\n",
                b"Team,Week 1,Week 2,Week 3\nA,1,2,1\nB,2,1,3\nC,3,3,2\n",
                b"# note\nid,weight,Q [A],Q [B],Q [C]\n1,0.5,#1,#2,#3\n2,1.5,#2,#1,\n",
                b"1st,2nd,3rd\nA,undervote,undervote\nB,A,x\nC,x,x\n",
                b"2,3,1\n1,3,2\n",
                b"Ann: A -> B\nBo: B -> A\n",
                b"Ann: A B\nBo Chan: B A\n",
                b"A, B and C\nB, C, and A\n",
                b"season,team,pos,time\n2021/22,A,T1,1:02\n2021/22,B,T1,1:02\n2022/23,A,1,9:00\n",
                b"id,Rank these,,,done\n,A,B,C,\n7,1,2,3,1\n8,2,1,3,1\n9,3,1,2,0\nTotal,6,4,8,2\n",
                b"# NUMBER ALTERNATIVES: 3\n# ALTERNATIVE NAME 1: A\n2: 1,{2,3}\n1: 3,1\n",
                workbook({"S": [["A", "B"], [1, 2], [2, 1], [2, 1]]}, merged=["A3:A4"]).getvalue(),
            ],
        ),
        "losses": (
            permutations.read_losses,
            [f"day,item,slot,late,all\n{cells}".encode(), arrays[0].getvalue()],
        ),
        "sequences": (
            spectral.read_sequences,
            [
                b"home search cart\nhome cart\n",
                b"3 2\n2 0 1\n0\n1 1\n",
                b"user,time,event\nu1,2026-01-02,a\nu2,2026-01-01,b\nu1,2026-01-01,c\n",
                b"user,date,time,event\nu1,20/03,9:00,a\nu1,03/04,8:00,b\n",
                b",0\n0,\"['a', 'b']\"\n1,\"['b', 'b']\"\n",
                b"id,step1,step2\n1,a,b\n2,b,\n",
                b"id,sequence\n1,a-b\n2,b-b-a\n",
                b"# text = a b\n1\ta\ta\tX\t_\t_\t0\troot\t_\t_\n2\tb\tb\tY\t_\t_\t1\tdep\t_\t_\n",
                b"id,begin,end,state\n1,1,3,a\n1,4,4,b\n2,1,2,b\n2,3,6,a\n",
                b"path,count\na > b,3\nb > b > a,1\n",
                b"% names\nx y\n% data\n1 2\n2\n",
                b"4 -1 7 9 -1 -2\n",
                b">one\nACGT\nAC\n>two\nGG\n",
            ],
        ),
        "model": (
            _use_model,
            [
                spectral.fit(["ab", "abab", "b"] * 4, method).model.to_json().encode()
                for method in spectral.METHODS
            ],
        ),
        "matrix": (
            permutations.read_matrix,
            [
                b",x,y\nA,1/2,1\nB,0,2\n",
                b'"","V1","V2","Sum"\n"1",1,2,3\n"2",3,4,7\n"Sum",4,6,10\n',
                b"[[1, 2], [3, 4]]",
                b"%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 0.5\n2 1 1\n",
                b"%%MatrixMarket matrix array integer general\n2 2\n1\n2\n3\n4\n",
                b"%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3\n",
                arrays[1].getvalue(),
            ],
        ),
    }


def _use_model(file):
    model = spectral.load_model(file)
    assert np.isfinite(model.log_probability(["ab", "", "bbx"])).all()
    assert np.isclose(model.next_symbol("a").sum(), 1)


def damaged(data, rng):
    if data.startswith(b"PK") and rng.random() < 0.8:
        source, out = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
        victim = rng.choice(source.namelist())
        with zipfile.ZipFile(out, "w") as archive:
            for name in source.namelist():
                archive.writestr(
                    name, damaged(source.read(name), rng) if name == victim else source.read(name)
                )
        return out.getvalue()
    parts = re.findall(rb"[\w.]+|.", data, re.DOTALL)
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        at = rng.randrange(len(parts) + 1)
        new = rng.choice([[], [rng.choice(SPLINTERS)], [rng.randbytes(1)], rng.choices(parts or [b""], k=1)])
        parts[at : at + rng.choice([0, 1, 1, 1, 5, 1000])] = new
    return b"".join(parts)


def fuzz(target, rounds, seed=0):
    """How many files were read, and how many refused. Questions are answered at random."""
    read, files = targets()[target]
    rng, ends = random.Random(seed), Counter()
    for _ in range(rounds):
        data, options = damaged(rng.choice(files), rng), {}
        try:
            for _ in range(4):
                try:
                    read(io.BytesIO(data), **options)
                    ends["read"] += 1
                    break
                except Question as question:
                    options |= rng.choice(list(question.answers.values()))
            else:
                ends["refused"] += 1
        except InputError:
            ends["refused"] += 1
        except BaseException as error:
            error.add_note(f"Reading {data[:600]!r} with {options}")
            raise
    return ends


if __name__ == "__main__":
    warnings.simplefilter("error")
    for name in targets():
        print(name, dict(fuzz(name, int(sys.argv[1]), seed=1)), flush=True)
