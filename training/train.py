"""Write the table of linked words and the network's weights, in `pyreason/matching/data`."""

from labelled import known_texts, training_pairs
from link_table import LinkTable
from network import write_network
from sources import argument_parser
from substituting import in_phrases
from wordnet import WordNet


def main():
    arguments = argument_parser(__doc__).parse_args()
    wordnet = WordNet(arguments.wordnet)
    pairs = training_pairs(known_texts(wordnet, arguments))
    links = LinkTable(wordnet, pairs, arguments.work)
    links.write()
    write_network(pairs + in_phrases(pairs, arguments))
    links.take_in_labels()
    links.write()


if __name__ == "__main__":
    main()
