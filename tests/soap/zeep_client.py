"""Calls all 22 operations through zeep, from the server's own WSDL, and prints what it reads.

    zeep_client.py URL Soap|Soap12
"""
import datetime
import sys

import zeep
from lxml import etree

URL, BINDING = sys.argv[1:]
VERSION = "2.0.50727.2"
GUID = "6f1c0e0a-5b1d-4c57-9d0e-3a1f6b7c8d90"
DIFFGRAM = "{urn:schemas-microsoft-com:xml-diffgram-v1}diffgram"


def service(path, name):
    transport = zeep.Transport()
    transport.session.trust_env = False
    return zeep.Client(f"{URL}/{path}.asmx?WSDL", transport=transport).bind(name, name + BINDING)


def dataset(table, **cells):
    diffgram = etree.Element(DIFFGRAM)
    row = etree.SubElement(etree.SubElement(diffgram, "NewDataSet"), table)
    for name, value in cells.items():
        etree.SubElement(row, name).text = str(value)
    return {"schema": zeep.xsd.SkipValue, "_value_1": diffgram}


def rows(result, table, *columns):
    found = [getattr(row, table, None) or row.get(table) for row in result._value_1._value_1]
    return [cell for row in found if row for cell in (row[column] for column in columns)]


def say(name, *values):
    print(name, *values, sep="|")


discovery = service("discovery/discoverydb", "PeerDiscoveryService")
say("ValidatePeer", discovery.ValidatePeer())
say("RegisterUser", discovery.RegisterUser("player@example.org"))
lease = discovery.RegisterMyPeerGetCountAndPeerList(VERSION, "EcoSystem", GUID)
address, until = rows(lease.peers, "Peers", "IPAddress", "Lease")
say("RegisterMyPeerGetCountAndPeerList", lease.RegisterMyPeerGetCountAndPeerListResult, lease["count"], address, f"{until:%H:%M}")
say("GetNumPeers", discovery.GetNumPeers(VERSION, "ecosystem"))
say("GetTotalNumPeers", discovery.GetTotalNumPeers())
verdict = discovery.IsVersionDisabled("1.0.0.0")
say("IsVersionDisabled", verdict.IsVersionDisabledResult, verdict.errorMessage)

species = service("species/addspecies", "SpeciesService")
say("Add", species.Add("Grünling & Co", VERSION, "Plant", "Ash", "ash@example.org", "Gruenling, Version=1.0.0.0", bytes([1, 2, 255])))
history = dataset("History", TickNumber=7, SpeciesName="Grünling & Co", Population=41, BirthCount=5)
say("ReportPopulation", service("reporting/reportpopulation", "ReportingService").ReportPopulation(history, GUID, 7))
say("GetAllSpecies", *rows(species.GetAllSpecies(VERSION, "All"), "Table", "Name", "Type", "Author", "Extinct", "BlackListed"))
name, added = rows(species.GetExtinctSpecies(VERSION, "All"), "Table", "Name", "DateAdded")
say("GetExtinctSpecies", name, f"{added:%H:%M}")
say("GetSpeciesAssembly", species.GetSpeciesAssembly("Grünling & Co", VERSION).hex())
say("ReintroduceSpecies", species.ReintroduceSpecies("Dodo", VERSION, GUID).hex(), species.ReintroduceSpecies("Dodo", VERSION, GUID) is None)
say("GetBlacklistedSpecies", *species.GetBlacklistedSpecies())

charts = service("charts/chartservice", "ChartService")
listed = charts.GetSpeciesList()
say("GetSpeciesList", *rows(listed, "Species", "SpeciesName", "Population"), *rows(listed, "Versions", "VERSION"))
say("GrabLatestSpeciesData", *rows(charts.GrabLatestSpeciesData("Grünling & Co"), "Species", "Population", "BirthCount"))
say("GetTopAnimals", *rows(charts.GetTopAnimals(VERSION, "Plant", 0), "Species", "Name", "AuthorName", "Population"))

messaging = service("messaging/messaging", "Messaging")
say("GetWelcomeMessage", messaging.GetWelcomeMessage())
say("GetMessageOfTheDay", messaging.GetMessageOfTheDay())
say("GetLatestVersion", messaging.GetLatestVersion())

service("watson/watson", "WatsonService").ReportError(dataset("Watson", ErrorLog="It <broke>", MachineName="private"))
say("ReportError")
service("bugreporting/bugservice", "BugService").ReportBug({"Title": "Teleporter sticks", "Alias": "private"})
say("ReportBug")
numbers = "AnimalCount MaxAnimalCount MaxWorkingSet MinWorkingSet PeerCount ProcessorCount ProcessorTimeInSeconds WorkingSet WorldHeight WorldWidth"
usage = dict.fromkeys(numbers.split(), 0) | dict.fromkeys(["Alias", "Domain", "MachineName"], "private")
usage |= dict.fromkeys(["ProcessStartTime", "TickTime"], datetime.datetime.min)
service("reporting/usageservice", "UsageService").ReportUsage(usage | {"UsageMinutes": 60})
say("ReportUsage")
