"""Where the makers of public knowledge bases publish them."""

from types import MappingProxyType

DOWNLOADS = MappingProxyType(
    {
        "conceptnet": "https://s3.amazonaws.com/conceptnet/downloads/2019/edges/conceptnet-assertions-5.7.0.csv.gz",
        "conceptnet100k": "https://ttic.uchicago.edu/~kgimpel/comsense_resources/train100k.txt.gz",
        "atomic": "https://storage.googleapis.com/ai2-mosaic/public/atomic/v1.0/atomic_data.tgz",
        "atomic2020": "https://ai2-atomic.s3-us-west-2.amazonaws.com/data/atomic2020_data-feb2021.zip",
    }
)
